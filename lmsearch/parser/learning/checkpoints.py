"""All that training needs to go on after a kill, in one safetensors file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open

from lmsearch._util.files import write_atomically
from lmsearch.errors import FormatError
from lmsearch.parser.network import Network
from lmsearch.parser.storage import as_bytes

CHECKPOINT = "checkpoint.safetensors"


@dataclass
class Progress:
    run: str  # A digest of the settings and the trees.
    epoch: int = 0
    best_f1: float = -1.0
    stalled: int = 0  # Epochs since the best one, or since the rate was last halved.
    rate_scale: float = 1.0
    seconds: float = 0.0


def save_checkpoint(
    path: Path, progress: Progress, network: Network, optimizer: torch.optim.Optimizer
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": tensor for name, tensor in state.items()}
    with write_atomically(path) as stream:
        stream.write(as_bytes(tensors, {"progress": json.dumps(asdict(progress))}))


def read_progress(path: Path) -> Progress:
    try:
        with safe_open(path, "pt") as file:
            return Progress(**json.loads(file.metadata()["progress"]))
    except (SafetensorError, LookupError, TypeError, ValueError) as error:
        raise FormatError(path, None, f"damaged ({error}); --overwrite starts again") from None


def restore(path: Path, network: Network, optimizer: torch.optim.Optimizer) -> None:
    parts: dict[str, dict[str, torch.Tensor]] = {}
    with safe_open(path, "pt") as file:
        for key in file.offset_keys():
            owner, _, name = key.partition("/")
            parts.setdefault(owner, {})[name] = file.get_tensor(key).clone()
    network.load_state_dict(parts.pop("network"))
    states = {int(number): state for number, state in parts.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": states})
