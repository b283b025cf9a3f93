"""Where a network runs. Import it only once torch is known to be installed."""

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


@contextmanager
def memory_errors() -> Iterator[None]:
    """Torch reports a failed allocation as a RuntimeError, on either kind of device."""
    try:
        yield
    except RuntimeError as error:
        if "can't allocate memory" in str(error) or "out of memory" in str(error):
            raise MemoryError(str(error)) from None
        raise
