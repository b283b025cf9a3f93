"""`train`: from a bitext to a tuned system."""

import hashlib
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from lmsearch._fast.lm import MAX_ORDER
from lmsearch._util.checks import at_least
from lmsearch._util.files import StrPath, write_atomically
from lmsearch._util.folders import Manifest, claimed
from lmsearch._util.overlaps import check_apart, check_writable
from lmsearch._util.threads import thread_count
from lmsearch.errors import InputError, LimitError
from lmsearch.forest.conventions import conventions_of
from lmsearch.forest.weights import Weights
from lmsearch.lm.estimation.pipeline import estimate
from lmsearch.lm.loading import load
from lmsearch.lm.mapped import MappedModel, check_word_maps
from lmsearch.search.scoring.models import Model, Models, named_models
from lmsearch.training import folders
from lmsearch.training.alignment import import_aligner, link_lines
from lmsearch.training.bitexts import DEFAULT_MAX_LENGTH, Pairs, read_pairs
from lmsearch.training.extractor import extractor_of, index_of
from lmsearch.training.index import Index
from lmsearch.training.index_file import map_index, save_index
from lmsearch.training.limits import Limits, usual_limits
from lmsearch.training.references import read_dev_set
from lmsearch.training.system import System, load_parser
from lmsearch.training.texts import Text
from lmsearch.training.tuning import tune
from lmsearch.translating.frontends import SourceParser

DEFAULT_ORDER = 5
DEFAULT_ITERATIONS = 6  # Fewer than `tune` takes, since the first weights are close.
LEAST_KNESER_NEY_WORDS = 10_000  # With fewer, its discounts can rarely be estimated.
CONVENTIONS = conventions_of("cdec")

# Rough, but with the right signs, so that the first lists are already of use. The models share 1.
FIRST_WEIGHTS = {
    "EgivenFCoherent": -1.0,
    "MaxLexFgivenE": -0.5,
    "MaxLexEgivenF": -0.5,
    "IsSingletonFE": -0.5,
    "PassThrough": -2.0,
    "WordPenalty": -2.0,
}


def train(
    source: StrPath,
    target: StrPath | None,
    dev_source: StrPath,
    dev_target: StrPath | Iterable[StrPath] | None,
    folder: StrPath,
    *,
    alignments: StrPath | None = None,
    lm: Models | StrPath = None,
    order: int | None = None,
    parser: StrPath | None = None,
    device: str | None = None,
    limits: Limits | None = None,
    max_length: int = DEFAULT_MAX_LENGTH,
    iterations: int = DEFAULT_ITERATIONS,
    seed: int = 0,
    threads: int | None = None,
    save_alignments: StrPath | None = None,
    temp_dir: StrPath | None = None,
    progress: bool = False,
) -> System:
    """Aligns, indexes, estimates and tunes. The same call goes on after a kill.

    Parameters
    ----------
    source : path
        One tokenised sentence a line.
    target : path or None
        Their translations. With None, each follows `|||` or a tab on its line of `source`.
    dev_source : path
        The sentences to tune on.
    dev_target : path, iterable of paths or None
        Their references. With None, they follow `|||` or a tab on each line of `dev_source`.
    folder : path
        A system that is already there stays whole until the new one is.
    alignments : path, optional
        A line of links, such as `0-0 1-2`, for each pair. By default eflomal makes them.
    lm : path, LanguageModel, MappedModel or mapping, optional
        N-gram models, which are copied in. By default one is estimated from the target side.
    order : int, optional
        Of that estimate, and 5 by default.
    parser : path, optional
        A parser's folder, for tree-to-string rules.
    device : str, optional
        "cpu", "cuda" or "cuda:N". By default CUDA, if there is one.
    limits : Limits, optional
        How large a rule may be.
    max_length : int
        Pairs with more words in a side, or with an empty side, are skipped.
    iterations : int
        Of tuning.
    seed : int
        Of tuning.
    threads : int, optional
        By default one for each core, up to 8.
    save_alignments : path, optional
        Where to write a line of links for each pair. One that is skipped gets a blank line.
    temp_dir : path, optional
        The folder for temporary files. By default it is the system's.
    progress : bool
        Whether to report on standard error.

    Returns
    -------
    System
        As it is saved in `folder`.
    """
    _check_options(lm, order, parser, device)
    at_least(0, iterations, "iterations"), at_least(0, seed, "the seed")
    limits = limits or usual_limits(parser is not None)
    threads = thread_count(threads)
    several = [dev_target] if isinstance(dev_target, str | os.PathLike) else dev_target
    references = None if several is None else list(several)
    if save_alignments is not None:
        inputs = filter(None, [source, target, alignments, dev_source, *(references or ())])
        check_apart(inputs, [save_alignments])
    if temp_dir is not None:
        check_writable(temp_dir, temp_dir)
    with claimed(folder) as output:
        earlier = folders.files_in_use(output)
        dev = read_dev_set(dev_source, references)
        pairs = read_pairs(source, target, alignments, at_least(1, max_length, "max_length"))
        if pairs.links is None:
            import_aligner()
        given = named_models(load(lm) if isinstance(lm, str | os.PathLike) else lm, CONVENTIONS)
        vocabulary = pairs.target.vocabulary
        check_word_maps(given, lambda word: vocabulary.find(word) is not None)
        source_parser = None if parser is None else load_parser(parser, device)

        work = _Work(output, earlier, given, progress, temp_dir)
        if source_parser is not None:
            source_parser.save(work.parts / folders.PARSER)
            work.manifest.add(*folders.parser_files(work.parts))
        if given:
            folders.save_models(work.parts, given)
        else:
            work.estimate(pairs.target, order or DEFAULT_ORDER, threads)
        index_path = work.index(pairs, source_parser)
        index, file = map_index(index_path)
        if save_alignments is not None:
            _save_alignments(save_alignments, index, pairs.is_kept)
        del pairs, given

        work.say("extracting rules for the dev set")
        extractor = extractor_of(index, file, limits, source_parser)
        tuning = tune(
            extractor.parse_batch(dev.sentences, threads=threads),
            dev.references,
            folders.load_models(work.parts, work.models),
            _first_weights(work.models),
            iterations=iterations,
            seed=seed,
            threads=threads,
            checkpoint=work.checkpoint,
            progress=progress,
        )
        work.finish(
            index_path, folders.Description(work.models, limits, tuning.weights, tuning.bleu)
        )
        return System.load(output, device=device)


class _Work:
    """A system in the making. A later run reuses its index and its tuning."""

    def __init__(
        self,
        output: Path,
        earlier: list[Path],
        given: Mapping[str, Model],
        progress: bool,
        temp_dir: StrPath | None,
    ) -> None:
        self.folder, self.parts = output / folders.UNFINISHED, folders.new_parts(output)
        self._progress, self._temp_dir = progress, temp_dir
        self.models = {name: isinstance(model, MappedModel) for name, model in given.items()}
        self.models = self.models or {CONVENTIONS.model: False}
        self.manifest, self.checkpoint = Manifest(output), self.folder / "tuning"
        self.manifest.add(*earlier, *folders.files_of(self.parts, self.models), self.checkpoint)
        self.folder.mkdir(exist_ok=True)
        self.parts.mkdir()

    def finish(self, index_path: Path, description: folders.Description) -> None:
        """Only once the new system is in place is the earlier one removed."""
        index_path.rename(self.parts / folders.INDEX)
        folders.install(self.parts, description)
        self.manifest.remove_all_but(folders.files_in_use(self.parts.parent))

    def say(self, stage: str) -> None:
        if self._progress:
            print(stage, file=sys.stderr, flush=True)

    def estimate(self, text: Text, order: int, threads: int) -> None:
        self.say(f"estimating a {order}-gram model")
        estimate(
            text.sentences(),
            order,
            folders.model_path(self.parts, 0),
            smoothing="kneser-ney" if len(text.words) >= LEAST_KNESER_NEY_WORDS else "witten-bell",
            skip_markers=True,
            rest="lower",
            threads=threads,
            temp_dir=self._temp_dir,
        )

    def index(self, pairs: Pairs, parser: SourceParser | None) -> Path:
        path = self.folder / f"{self._digest(pairs)}.index"
        self.manifest.add(path)
        if not path.exists():
            save_index(index_of(pairs, parser, self.say, self._temp_dir), path)
        return path

    def _digest(self, pairs: Pairs) -> str:
        digest = hashlib.sha256()
        for vocabulary, words in (pairs.source, pairs.target):
            for array in (vocabulary.spellings, vocabulary.starts, words):
                digest.update(array.data)
        digest.update(b"" if pairs.links is None else pairs.links.data)
        for path in sorted(self.parts.glob(f"{folders.PARSER}/*.json")):  # It names the weights.
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]


def _save_alignments(path: StrPath, index: Index, is_kept: bytes) -> None:
    """A pair that was skipped gets a blank line."""
    lines = link_lines(index)
    with write_atomically(path) as stream:
        stream.writelines(f"{next(lines) if kept else ''}\n".encode() for kept in is_kept)


def _check_options(lm: object, order: int | None, parser: object, device: str | None) -> None:
    if order is not None and lm is not None:
        raise InputError("the order is for a model that is estimated, so it cannot go with a model")
    if order is not None and at_least(1, order, "the order") > MAX_ORDER:
        raise LimitError(f"the order is above the limit of {MAX_ORDER}")
    if device and parser is None:
        raise InputError("a device is for a parser, so it needs one")


def _first_weights(models: Mapping[str, bool]) -> Weights:
    return Weights({**dict.fromkeys(models, 1 / len(models)), **FIRST_WEIGHTS})
