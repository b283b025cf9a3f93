"""A stand-in for a GPU, with CUDA's rules on where tensors may meet, and the CPU's arithmetic.

Torch's own fake CUDA tensors have no values, and in a CPU build they cannot be indexed, moved or
differentiated. This sees each call from Python, so not what happens within one, or in a backward
pass.
"""

from weakref import WeakSet

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

CUDA = torch.device("cuda", 0)
INDEXING = ("__getitem__", "__setitem__")  # These take indices from the CPU too.
COPYING = ("copy_", "_has_compatible_shallow_copy_type")


def tensors_in(value):
    if isinstance(value, Tensor):
        return [value]
    is_nested = isinstance(value, list | tuple)
    return [tensor for item in value for tensor in tensors_in(item)] if is_nested else []


def is_device(value):
    return isinstance(value, str | torch.device)


def allows_tf32():
    own = getattr(getattr(torch.backends.cudnn, "rnn", None), "fp32_precision", None)
    return torch.backends.cudnn.allow_tf32 if own is None else own == "tf32"


class FakeCuda(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.lstm_types, self.linear_types = set(), set()  # Of what ran on the GPU.
        self.tf32_uses = set()  # Whether cuDNN was free to use it, for each LSTM and backward pass.
        self.copies = []  # To the GPU: whether each was from pinned memory, and did not block.
        self._pinned = WeakSet()
        self._memory = WeakSet()  # Storages, so that views and parameters follow their data.

    def __torch_function__(self, function, types, arguments=(), options=None):
        options, name = options or {}, function.__name__
        given = tensors_in([arguments, *options.values()])
        here = [tensor for tensor in given if self._holds(tensor)]
        if name == "pin_memory":
            assert not here, "only tensors on the CPU can be pinned"
            self._pinned.add((pinned := arguments[0].clone()).untyped_storage())
            return pinned
        if name in ("lstm", "backward") and here:
            self.tf32_uses.add(allows_tf32())
        if name in ("to", "cpu"):
            return self._move(function, *arguments, **options)
        if function == Tensor.device.__get__ and here:
            return CUDA
        if name in ("numpy", "__array__") and here and not options.get("force"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if name == "__set__" or name in COPYING:
            return function(*arguments, **options)
        if here:
            self._check(name, given, arguments)
        is_here = bool(here)
        if options.get("device") is not None:
            is_here = torch.device(options["device"]).type == "cuda"
            options = options | {"device": "cpu"} if is_here else options
        if not is_here:
            return function(*arguments, **options)
        is_mixed = torch.is_autocast_enabled("cuda")
        with torch.autocast("cpu", torch.get_autocast_dtype("cuda"), enabled=is_mixed):
            result = function(*arguments, **options)
        self._memory.update(tensor.untyped_storage() for tensor in tensors_in(result))
        if name == "lstm":  # Under autocast cuDNN's is float16, whatever was asked for.
            self.lstm_types.add(torch.float16 if is_mixed else result[0].dtype)
        elif name == "linear":
            self.linear_types.add(result.dtype)
        return result

    def _holds(self, tensor):
        return tensor.untyped_storage() in self._memory

    def _check(self, name, given, arguments):
        if name in INDEXING and self._holds(arguments[0]):
            given = tensors_in(arguments[2:])
        if any(tensor.dim() and not self._holds(tensor) for tensor in given):
            raise RuntimeError(f"{name} expected all tensors to be on the same device")

    def _move(self, function, tensor, *arguments, **options):
        named = [value for value in (*arguments, *options.values()) if is_device(value)]
        was_here = self._holds(tensor)
        stays = was_here and function != Tensor.cpu
        is_here = torch.device(named[0]).type == "cuda" if named else stays
        arguments = ["cpu" if is_device(value) else value for value in arguments]
        options = {key: "cpu" if is_device(value) else value for key, value in options.items()}
        result = function(tensor, *arguments, **options)
        if is_here and not was_here:
            is_pinned = tensor.untyped_storage() in self._pinned
            self.copies.append(is_pinned and options.get("non_blocking", False))
        if is_here != was_here:
            result = result.clone()
        if is_here:
            self._memory.add(result.untyped_storage())
        return result


def pretend(monkeypatch):
    """Answers what is asked of `torch.cuda` as one GPU with bfloat16 would."""
    answers = {"is_available": True, "device_count": 1, "is_bf16_supported": True}
    answers |= {"get_rng_state": None, "set_rng_state": None, "manual_seed_all": None}
    answers |= {"is_current_stream_capturing": False}
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)
    if hasattr(torch, "accelerator"):  # Or a CUDA build's optimizers would call the real driver.
        monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda *_, **__: None)
    return FakeCuda()
