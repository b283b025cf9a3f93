"""Real lattices: espeak-ng speaks a caption, and PocketSphinx recognises it."""

import importlib.util
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import lmsearch as ls

WEIGHTS = ls.Weights({"LanguageModel": 1, "Acoustic": 0.035, "LanguageModel_OOV": -2})
SPEAK = "espeak-ng", "-v", "en-us", "-s", "140", "--stdout"
# -R seeds the dither.
RESAMPLE = "sox", "-R", "-t", "wav", "-", "-r16000", "-c1", "-b16", "-esigned", "-t", "raw", "-"


class MissingTools(Exception):
    """Its message names them."""


def lattices_of(captions: Sequence[str], folder: Path) -> list[ls.Lattice]:
    """The folder keeps them as HTK files, and those that it already has need no tools."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number}.slf" for number in range(len(captions))]
    for caption, path in zip(captions, paths, strict=True):
        if not path.exists():
            _recognise(caption, path)
    return [ls.Lattice.load(path) for path in paths]


def _recognise(caption: str, path: Path) -> None:
    decoder = _decoder()
    sound = caption.replace(" &apos;", "'").replace("&quot;", "").encode()
    for command in SPEAK, RESAMPLE:
        sound = subprocess.run(command, input=sound, capture_output=True, check=True).stdout
    decoder.reinit_feat()  # Or a lattice would depend on the captions before it.
    decoder.start_utt()
    decoder.process_raw(sound, full_utt=True)
    decoder.end_utt()
    partial = path.with_suffix(".part")
    decoder.get_lattice().write_htk(str(partial))
    partial.rename(path)


@cache
def _decoder() -> Any:
    missing = [command[0] for command in (SPEAK, RESAMPLE) if not shutil.which(command[0])]
    if not importlib.util.find_spec("pocketsphinx"):
        missing.append("the pocketsphinx package")
    if missing:
        raise MissingTools(", ".join(missing))
    from pocketsphinx import Decoder

    return Decoder(loglevel="FATAL")
