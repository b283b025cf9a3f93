"""A parser's folder: `parser.json`, and the safetensors file that it names."""

import hashlib
import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from lmsearch._util.files import StrPath, write_atomically
from lmsearch.errors import FormatError
from lmsearch.parser.lexicon import Lexicon
from lmsearch.parser.network import Network
from lmsearch.parser.pretrained import Encoder
from lmsearch.parser.settings import Settings
from lmsearch.parser.span_network import SpanNetwork
from lmsearch.parser.split_network import SplitNetwork

FORMAT = "lmsearch-parser"
VERSION = 1
DESCRIPTION = "parser.json"

_WEIGHTS = re.compile(r"weights-[0-9a-f]{16}\.safetensors")


def build_network(settings: Settings, lexicon: Lexicon, encoder: Encoder | None) -> Network:
    kind = SpanNetwork if settings.distances == "spans" else SplitNetwork
    return kind(settings, lexicon, encoder)


def as_bytes(tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    copies = {name: tensor.to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    return safetensors.torch.save(copies, metadata)


def save_network(network: Network, folder: StrPath, training: dict[str, Any]) -> None:
    """The weights are named by their content, so one rename swaps the old model for the new."""
    weights, encoder = as_bytes(network.state_dict()), network.embedder.encoder
    description = {
        "format": FORMAT,
        "version": VERSION,
        "weights": _name_of(weights),
        "training": training,
        "settings": asdict(network.settings),
        "lexicon": asdict(network.lexicon),
        "encoder": encoder and encoder.description,
    }
    Path(folder).mkdir(parents=True, exist_ok=True)
    earlier = files_of(folder)
    files = {_name_of(weights): weights, DESCRIPTION: json.dumps(description).encode() + b"\n"}
    for name, content in files.items():
        with write_atomically(Path(folder, name)) as stream:
            stream.write(content)
    for path in earlier:
        if path.name not in files:
            path.unlink(missing_ok=True)


def files_of(folder: StrPath) -> list[Path]:
    """Those of the model that is in a folder, if one is."""
    try:
        weights = read_description(folder)["weights"]
        return [Path(folder, DESCRIPTION), Path(folder, _WEIGHTS.findall(weights)[0])]
    except (FormatError, FileNotFoundError, LookupError, TypeError):
        return []


def read_description(folder: StrPath) -> dict[str, Any]:
    path = Path(folder, DESCRIPTION)
    if Path(folder).exists() and not path.exists():
        raise FormatError(folder, None, f"not a parser model, which is a folder with {DESCRIPTION}")
    try:
        description = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise FormatError(path, None, f"the file is damaged: {error}") from None
    if not isinstance(description, dict) or description.get("format") != FORMAT:
        raise FormatError(path, None, "not a parser model")
    if description.get("version") != VERSION:
        cause = f"this model has version {description.get('version')}, but this release reads"
        raise FormatError(path, None, f"{cause} {VERSION}; upgrade lmsearch")
    return description


def load_network(folder: StrPath) -> tuple[Network, dict[str, Any]]:
    """The network, and the record of its training."""
    description = read_description(folder)
    try:
        if not _WEIGHTS.fullmatch(description["weights"]):
            raise ValueError("it names no weights file")
        weights = Path(folder, description["weights"]).read_bytes()
        if _name_of(weights) != description["weights"]:
            raise ValueError(f"the checksum of {description['weights']} is wrong")
        network = build_network(
            Settings(**description["settings"]),
            Lexicon(**description["lexicon"]),
            description["encoder"] and Encoder(description["encoder"]),
        )
        network.load_state_dict(safetensors.torch.load(weights))
        return network, dict(description["training"])
    except (LookupError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        raise FormatError(folder, None, f"the model is damaged: {error}") from None


def _name_of(weights: bytes) -> str:
    return f"weights-{hashlib.sha256(weights).hexdigest()[:16]}.safetensors"
