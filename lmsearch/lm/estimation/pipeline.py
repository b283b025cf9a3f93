"""`ls.estimate`."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, get_args, overload

from lmsearch._fast.lm import MAX_ORDER
from lmsearch._util.checks import at_least, one_of
from lmsearch._util.cluster import connect
from lmsearch._util.files import StrPath, is_stream, write_atomically
from lmsearch._util.overlaps import check_apart
from lmsearch.errors import InputError, LimitError
from lmsearch.lm.estimation.cluster import ClusterEstimator
from lmsearch.lm.estimation.corpus import Corpus, Text, Tokens, files_in
from lmsearch.lm.estimation.discounts import OrderSummary, SmoothingKind
from lmsearch.lm.estimation.estimator import Estimator
from lmsearch.lm.estimation.output import arpa_sections, ngrams_of
from lmsearch.lm.estimation.pruning import Pruning
from lmsearch.lm.estimation.word_choice import MappedCorpus, WordChoice
from lmsearch.lm.estimation.workspace import Workspace
from lmsearch.lm.files.arpa_writer import write_arpa
from lmsearch.lm.files.binary import names_binary, write_binary
from lmsearch.lm.files.model_files import check_output_name
from lmsearch.lm.model import LanguageModel, model_of
from lmsearch.lm.rest import RestKind
from lmsearch.lm.scratch import DEFAULT_MEMORY, Scratch
from lmsearch.lm.stores.building import NOT_IN_ARPA, StoreKind, StoreOptions, build_store
from lmsearch.lm.stores.mapping import note_written


@overload
def estimate(text: Text, order: int, output: None = None, **options: Any) -> LanguageModel: ...
@overload
def estimate(text: Text, order: int, output: StrPath, **options: Any) -> list[OrderSummary]: ...
def estimate(  # type: ignore[misc]
    text: Text,
    order: int,
    output: StrPath | None = None,
    *,
    smoothing: SmoothingKind = "kneser-ney",
    prune: Sequence[int] = (),
    vocabulary: StrPath | Iterable[str] | None = None,
    max_words: int | None = None,
    keep_listed: bool = False,
    map_unlisted: bool = False,
    skip_markers: bool = False,
    rest: RestKind | None = None,
    store: StoreKind | None = None,
    quantize: int | None = None,
    memory: int | str = DEFAULT_MEMORY,
    threads: int | None = None,
    temp_dir: StrPath | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> LanguageModel | list[OrderSummary]:
    """Estimates an n-gram model.

    Parameters
    ----------
    text : path or iterable
        A file of one sentence a line, or any mix of sentences and `Path` objects.
    order : int
        The longest n-gram.
    output : path, optional
        A binary model if it ends in `.lms`, and otherwise an ARPA file.
    smoothing : {"kneser-ney", "witten-bell"}
        The latter suits tiny or artificial text.
    prune : sequence of int
        For each order, drop n-grams seen at most that often. The last value repeats.
    vocabulary : path or iterable of str, optional
        Drop the n-grams that hold other words.
    max_words : int, optional
        Keep only this many of the commonest words.
    keep_listed : bool
        Whether to keep the words of `vocabulary` that the text lacks.
    map_unlisted : bool
        Whether to count the words that are not kept as `<unk>`.
    skip_markers : bool
        Whether to drop a literal `<s>` or `</s>`, which is otherwise an error.
    rest : {"plain", "lower", "pessimistic", "upper"}, optional
        The kind of rest costs.
    store : {"probing", "trie"}, optional
        Probing is faster, and the trie smaller.
    quantize : int, optional
        Round each value to 2 to 16 bits. It implies the trie.
    memory : int or str
        The budget, in bytes or as in "300M".
    threads : int, optional
        By default one for each core, up to 8.
    temp_dir : path, optional
        The folder for temporary files. By default it is the system's.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers share the work.
    progress : bool
        Whether to report on standard error.

    Returns
    -------
    LanguageModel or list of OrderSummary
        The model or, with `output`, each order's counts and discounts.
    """
    if at_least(1, order, "the order") > MAX_ORDER:
        raise LimitError(f"the order is above the limit of {MAX_ORDER}")
    one_of(get_args(SmoothingKind), smoothing, "smoothing")
    options = StoreOptions(store, quantize, rest)
    if output is not None:
        check_output_name(output)
    arpa_paths = (
        [] if output is None or names_binary(output) else _arpa_paths(output, order, options)
    )
    paths = arpa_paths or ([] if output is None else [output])
    listing = [vocabulary] if isinstance(vocabulary, str | os.PathLike) else []
    check_apart([*files_in(text), *listing], paths)
    words = WordChoice(vocabulary, max_words, keep_listed, map_unlisted)
    pruning = Pruning(order, prune, words)
    with Workspace(order, memory, threads, temp_dir, progress) as space:
        # Opened first, so that a path that cannot be written fails before the work and not after.
        streams = [space.enter_context(write_atomically(path)) for path in paths]
        corpus: Tokens = Corpus(text, skip_markers, words.required)
        if map_unlisted:
            corpus = MappedCorpus(corpus, words, space)
        work = corpus, order, smoothing, pruning, space
        if scheduler is None:
            estimator = Estimator(*work)
        else:
            estimator = ClusterEstimator(space.enter_context(connect(scheduler)), *work)
        if progress:
            print(*estimator.summaries, sep="\n", file=sys.stderr)
        model, lower_tops = estimator.smooth(lower=rest == "lower")
        if arpa_paths:
            models = [model, *([*model[:n], top] for n, top in enumerate(lower_tops or []))]
            total = sum(level.kept for levels in models for level in levels)
            with space.stage("n-grams written", total) as advance:
                for stream, levels in zip(streams, models, strict=True):
                    sections = arpa_sections(levels, pruning, space.chunk_rows)
                    write_arpa(stream, estimator.vocabulary, sections, space.threads, advance)
                    stream.flush()  # A full disk shows now, before any file replaces its old one.
            return estimator.summaries
        with space.stage("stores built", 1) as advance:
            scratch = Scratch() if output is None else Scratch(memory, temp_dir)
            ngrams = ngrams_of(estimator.vocabulary, model, lower_tops, pruning, scratch)
            built = build_store(ngrams, options)
            advance(1)
        if output is None:
            return model_of(built)
        write_binary(streams[0], built)
    note_written(output)
    return estimator.summaries


def _arpa_paths(output: StrPath, order: int, options: StoreOptions) -> list[StrPath]:
    """The model's own path and then, as in `de.order1.arpa.gz`, those of its lower orders."""
    if options.store or options.quantize or options.rest in ("pessimistic", "upper"):
        raise InputError(NOT_IN_ARPA)
    if options.rest != "lower":
        return [output]
    if is_stream(output):
        raise InputError("the lower-order models are named after the output, so it must be a file")
    path = os.fspath(output)
    stem = re.sub(r"(\.arpa)?(\.(gz|bz2|xz|zst))?$", "", path)
    return [output, *(f"{stem}.order{n}{path[len(stem) :]}" for n in range(1, order))]
