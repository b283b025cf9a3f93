"""What tuning needs to go on after a kill: a NumPy archive of its rounds and its pool."""

import io
import json
import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from lmsearch._fast.training import Pool
from lmsearch._util.checks import finite, stacklevel_of_caller
from lmsearch._util.files import StrPath, is_stream, read_chunks, write_atomically
from lmsearch.errors import DataWarning, FormatError, InputError
from lmsearch.forest.weights import Weights

FORMAT = "lmsearch-tuning"
VERSION = 2  # Version 1 has no digest of the inputs, and no word error rates.

_DAMAGE = (ValueError, TypeError, LookupError, EOFError, BadZipFile, RecursionError)


class Round(NamedTuple):
    """Some weights, and the dev scores of decoding with them."""

    weights: Weights
    bleu: float
    wer: float | None = None  # If it is the metric.

    @property
    def score(self) -> float:
        return self.bleu if self.wer is None else self.wer


class Checkpoint(NamedTuple):
    path: StrPath
    run: str  # A digest of the references, the settings, and some sentences' translations.
    inputs: str  # One of the forests, the models and the search.
    is_repeatable: Callable[[Round], bool]  # Whether decoding gives a round's BLEU again.

    def save(self, rounds: Sequence[Round], pool: Pool) -> None:
        header = {"format": FORMAT, "version": VERSION, "run": self.run, "inputs": self.inputs}
        tried = [
            {"weights": dict(weights), "bleu": bleu, "wer": wer} for weights, bleu, wer in rounds
        ]
        text = json.dumps({**header, "features": pool.feature_names(), "rounds": tried})
        records, starts = pool.arrays()
        archive = io.BytesIO()  # NumPy seeks, which a compressed stream cannot.
        np.savez(
            archive, header=np.frombuffer(text.encode(), np.uint8), records=records, starts=starts
        )
        with write_atomically(self.path) as stream:
            stream.write(archive.getbuffer())

    def restore(self, pool: Pool) -> list[Round]:
        """Fills an empty pool, unless there is no checkpoint of this run."""
        if is_stream(self.path):
            raise InputError(f"a checkpoint must be a file, and {self.path} is not one")
        if not os.path.exists(self.path):
            return []
        with read_chunks(self.path) as chunks:
            content = io.BytesIO(b"".join(chunks))
        try:
            with np.lib.npyio.NpzFile(content) as archive:
                header = json.loads(archive["header"].tobytes())
                self._check_format(header)
                rounds = list(map(_round_of, header["rounds"]))
                if not self._is_of_this_run(header, rounds):
                    return []
                pool.restore(header["features"], archive["records"], archive["starts"])
            return rounds
        except FormatError:
            raise
        except _DAMAGE as error:
            cause = (
                f"this is no checkpoint of tuning, or a damaged one ({error}); it is left as it is"
            )
            raise FormatError(self.path, None, cause) from None

    def _check_format(self, header: dict[str, Any]) -> None:
        if header["format"] != FORMAT:
            raise ValueError("it has another format")
        if header["version"] > VERSION:
            cause = f"this checkpoint has version {header['version']}, but this release reads up to"
            raise FormatError(self.path, None, f"{cause} {VERSION}; upgrade lmsearch")

    def _is_of_this_run(self, header: dict[str, Any], rounds: Sequence[Round]) -> bool:
        is_same: bool = header["run"] == self.run and (
            header["inputs"] == self.inputs
            if header["version"] > 1
            else all(map(self.is_repeatable, [*rounds[:1], *rounds[1:][-1:]]))
        )
        if not is_same:
            message = f"{self.path} is from other data or settings, so tuning starts afresh"
            warnings.warn(message, DataWarning, stacklevel=stacklevel_of_caller())
        return is_same


def _round_of(fields: dict[str, Any]) -> Round:
    wer = None if fields.get("wer") is None else finite(fields["wer"], "a word error rate")
    return Round(Weights(fields["weights"]), finite(fields["bleu"], "BLEU"), wer)
