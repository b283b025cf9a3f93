"""Where a network runs, and at what precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from lmsearch.errors import InputError


def choose_device(name: str | None) -> torch.device:
    """The one named, or else CUDA if there is one and the CPU otherwise."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        device = torch.device("meta")
    if device.type not in ("cpu", "cuda"):
        raise InputError(f"the device must be cpu, cuda or cuda:N, not {name!r}")
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(
            f"there is no device {name} here; use --device cpu or device='cpu', or install a CUDA "
            "build of torch on a machine with an NVIDIA GPU"
        )
    return device


def precision(device: torch.device, mixed: bool | None) -> torch.autocast:
    """Mixed precision is bfloat16, which needs no loss scaling. GPUs that have it use it."""
    if mixed is None:
        mixed = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=mixed)


@contextmanager
def lstm_precision(inputs: torch.Tensor) -> Iterator[torch.Tensor]:
    """The context for an LSTM. It yields the inputs, in the type to use."""
    if inputs.device.type == "cuda":
        # Autocast runs cuDNN's LSTM in float16 whatever was asked for, and small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            yield inputs.float()
    else:
        # Torch asks whether oneDNN has bfloat16 on this CPU only if the inputs are so already.
        yield inputs.bfloat16() if torch.is_autocast_enabled("cpu") else inputs


@contextmanager
def memory_errors() -> Iterator[None]:
    """Torch reports a failed allocation as a RuntimeError, on either kind of device."""
    try:
        yield
    except RuntimeError as error:
        if "can't allocate memory" in str(error) or "out of memory" in str(error):
            raise MemoryError(str(error)) from None
        raise
