"""A system's folder. `system.json` names a folder of parts, so one rename swaps in a new system."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from lmsearch._util.checks import finite
from lmsearch._util.files import StrPath, sync_folder, write_atomically
from lmsearch._util.folders import MANIFEST
from lmsearch.errors import FormatError, InputError
from lmsearch.forest.weights import Weights
from lmsearch.lm.loading import load
from lmsearch.lm.mapped import MappedModel, word_map_of
from lmsearch.search.scoring.models import Model
from lmsearch.training.limits import Limits

FORMAT = "lmsearch-system"
VERSION = 1
DESCRIPTION = "system.json"
UNFINISHED = "unfinished-training"  # What a run of `train` has done so far.
INDEX = "bitext.index"
PARSER = "parser"

_PARTS = re.compile(r"parts-[0-9a-f]{8}")


class Description(NamedTuple):
    models: dict[str, bool]  # By feature, whether the model sees words through a map.
    limits: Limits
    weights: Weights
    dev_bleu: float


def read_description(folder: StrPath) -> tuple[Description, Path]:
    """With the folder of parts."""
    path = Path(folder, DESCRIPTION)
    if Path(folder, UNFINISHED).exists() and not path.exists():
        raise FormatError(folder, None, "its training did not finish; run `lmsearch train` again")
    if Path(folder).exists() and not path.exists():
        raise FormatError(folder, None, f"not a system, which is a folder with {DESCRIPTION}")
    try:
        fields = json.loads(path.read_bytes())
        _check_version(fields, path)
        if not _PARTS.fullmatch(fields["parts"]):
            raise ValueError("it names no folder of parts")
        models = {str.__str__(model["name"]): bool(model["word_map"]) for model in fields["models"]}
        tuned = Weights(fields["weights"]), finite(fields["dev_bleu"], "BLEU")
        return Description(models, Limits(**fields["limits"]), *tuned), Path(
            folder, fields["parts"]
        )
    except FormatError:
        raise
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise FormatError(path, None, f"the file is damaged: {cause}") from None


def files_in_use(folder: Path) -> list[Path]:
    """Those of the system in a folder. A folder with only other files is refused."""
    if (folder / DESCRIPTION).exists():
        description, parts = read_description(folder)
        return files_of(parts, description.models) + parser_files(parts)
    names = [path.name for path in folder.iterdir() if not path.name.startswith(".lmsearch-")]
    if names and UNFINISHED not in names and not (folder / MANIFEST).exists():
        raise InputError(f"{folder} holds other files and no system; give a new or empty folder")
    return []


def files_of(parts: Path, models: Mapping[str, bool]) -> list[Path]:
    """All but the parser's."""
    paths = [model_path(parts, number) for number in range(len(models))]
    maps = compress((path.with_suffix(".map") for path in paths), models.values())
    return [parts / INDEX, *paths, *maps]


def new_parts(folder: Path) -> Path:
    return folder / f"parts-{os.urandom(4).hex()}"


def install(parts: Path, description: Description) -> None:
    """Makes some finished parts their folder's system."""
    fields = {
        "format": FORMAT,
        "version": VERSION,
        "parts": parts.name,
        "models": [{"name": key, "word_map": value} for key, value in description.models.items()],
        "limits": asdict(description.limits),
        "dev_bleu": description.dev_bleu,
        "weights": dict(description.weights),
    }
    sync_folder(parts)
    with write_atomically(parts.parent / DESCRIPTION) as stream:
        stream.write(json.dumps(fields, indent=1, ensure_ascii=False).encode() + b"\n")


def model_path(parts: Path, number: int) -> Path:
    return parts / f"model{number}.lms"


def save_models(parts: Path, models: Mapping[str, Model]) -> None:
    for number, model in enumerate(models.values()):
        path = model_path(parts, number)
        (model.model if isinstance(model, MappedModel) else model).save(path)
        if isinstance(model, MappedModel):
            words, classes, class_of = word_map_of(model)
            pairs = zip(words, class_of.tolist(), strict=True)
            with write_atomically(path.with_suffix(".map")) as stream:
                stream.writelines(f"{word} {classes[found]}\n".encode() for word, found in pairs)


def load_models(parts: Path, described: Mapping[str, bool]) -> dict[str, Model]:
    models: dict[str, Model] = {}
    for number, (name, has_map) in enumerate(described.items()):
        path = model_path(parts, number)
        models[name] = MappedModel(load(path), path.with_suffix(".map")) if has_map else load(path)
    return models


def parser_files(parts: Path) -> list[Path]:
    """Read here, since the parser's own code needs torch."""
    description = parts / PARSER / "parser.json"
    try:
        return [description, description.with_name(json.loads(description.read_bytes())["weights"])]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def _check_version(fields: Any, path: Path) -> None:
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise FormatError(path, None, "not the description of a system")
    if fields["version"] != VERSION:
        cause = f"this system has version {fields['version']!r}, but this release reads {VERSION}"
        raise FormatError(path, None, f"{cause}; upgrade lmsearch")
