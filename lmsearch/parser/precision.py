"""The precision at which a network runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


def precision(device: torch.device, mixed: bool | None) -> torch.autocast:
    """Mixed precision is bfloat16, which needs no loss scaling. GPUs that have it use it."""
    if mixed is None:
        mixed = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=mixed)


@contextmanager
def lstm_precision(inputs: torch.Tensor) -> Iterator[torch.Tensor]:
    """The context for an LSTM. It yields the inputs, in the type to use."""
    kind = inputs.device.type
    if kind == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512":
        # Torch asks whether oneDNN has bfloat16 on this CPU only if the inputs are so already.
        yield inputs.bfloat16() if torch.is_autocast_enabled("cpu") else inputs
    else:
        # Autocast runs cuDNN's LSTM in float16 whatever was asked for, and small gradients vanish.
        # On a CPU with no bfloat16 LSTM, older releases of torch fail.
        with torch.autocast(kind, enabled=False):
            yield inputs.float()
