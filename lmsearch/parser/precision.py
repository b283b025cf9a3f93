"""The precision at which a network runs."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, cast

import torch


def is_mixed(device: torch.device, mixed: bool | None) -> bool:
    """Mixed precision is bfloat16, which needs no loss scaling. GPUs that have it use it."""
    if mixed is None:
        return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return mixed


def precision(device: torch.device, mixed: bool | None) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=is_mixed(device, mixed))


def cudnn_precision(device: torch.device, mixed: bool | None) -> AbstractContextManager[None]:
    """Left alone, cuDNN multiplies an LSTM's float32 in TF32, which keeps 10 bits of 23."""
    is_full = device.type == "cuda" and not is_mixed(device, mixed)
    return _WITHOUT_TF32 if is_full else nullcontext()


class _WithoutTf32:
    """Torch's switch is one for all threads, so the last to leave puts it back."""

    def __init__(self) -> None:
        cudnn: Any = torch.backends.cudnn
        # Torch 2.9 gave LSTMs their own switch. Reading the older one then fails, once that is set.
        if hasattr(getattr(cudnn, "rnn", None), "fp32_precision"):
            self._owner, self._name, self._off = cudnn.rnn, "fp32_precision", cast(Any, "ieee")
        else:
            self._owner, self._name, self._off = cudnn, "allow_tf32", False
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before = getattr(self._owner, self._name)
                setattr(self._owner, self._name, self._off)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                setattr(self._owner, self._name, self._before)


_WITHOUT_TF32 = _WithoutTf32()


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
