"""`lmsearch.parser.train`."""

import hashlib
import os
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from lmsearch._util.devices import choose_device, memory_errors
from lmsearch._util.files import StrPath
from lmsearch._util.folders import Manifest, claimed
from lmsearch._util.progress import progress_bar
from lmsearch._util.tokens import check_length
from lmsearch.errors import InputError
from lmsearch.parser.learning.checkpoints import (
    CHECKPOINT,
    Progress,
    read_progress,
    restore,
    save_checkpoint,
)
from lmsearch.parser.learning.teaching import Teacher, Unlabelled
from lmsearch.parser.learning.trainer import Trainer
from lmsearch.parser.learning.word_vectors import read_word_vectors
from lmsearch.parser.lexicon import Lexicon
from lmsearch.parser.network import Network
from lmsearch.parser.parsing import MAX_WORDS, Parser, parser_of
from lmsearch.parser.pretrained import Encoder
from lmsearch.parser.settings import Settings
from lmsearch.parser.storage import DESCRIPTION, build_network, read_description, save_network
from lmsearch.trees.files import read_trees
from lmsearch.trees.pairing import Trees
from lmsearch.trees.scoring import evaluate
from lmsearch.trees.simplifying import constituents, simplify
from lmsearch.trees.tree import Tree

PATIENCE = 2  # Epochs without a better F1 before a `plateau` schedule halves the rate.


def train(
    trees: Trees,
    dev: Trees,
    output: StrPath | None = None,
    settings: Settings | None = None,
    *,
    teacher: Parser | StrPath | None = None,
    unlabelled: Unlabelled | None = None,
    device: str | None = None,
    mixed_precision: bool | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Parser:
    """Trains a parser. The same call goes on from the last whole epoch after a kill.

    Parameters
    ----------
    trees : path or iterable of Tree
        To learn from.
    dev : path or iterable of Tree
        They choose the best epoch.
    output : path, optional
        A folder, which always holds the best model so far.
    settings : Settings, optional
        By default the `default` preset, or with a teacher `student`.
    teacher : Parser or path, optional
        A better parser, whose trees of `unlabelled` are learnt too.
    unlabelled : path or iterable of sentences, optional
        Plain text for the teacher.
    device : str, optional
        "cpu", "cuda" or "cuda:N". By default CUDA, if there is one.
    mixed_precision : bool, optional
        Whether to compute partly in bfloat16. By default only on a GPU.
    overwrite : bool
        Whether to replace a model from other trees or settings, which is otherwise refused.
    progress : bool
        Whether to report on standard error.

    Returns
    -------
    Parser
        That of the epoch that did best on `dev`.
    """
    chosen = choose_device(device)
    settings = settings or Settings.preset("default" if teacher is None else "student")
    training, held_out = _usable(trees, "training"), _usable(dev, "development")
    if (teacher is None) != (unlabelled is None):
        raise InputError("a teacher and unlabelled text go together: give both or neither")
    if isinstance(teacher, str | os.PathLike):
        teacher = Parser.load(teacher, device=device, mixed_precision=mixed_precision)
    tutor = None
    if teacher is not None and unlabelled is not None:
        tutor = Teacher(teacher, unlabelled, training, held_out)
    run = (settings, training, held_out, *([tutor.digest] if tutor else []))
    digest = hashlib.sha256(repr(run).encode()).hexdigest()
    with (
        TemporaryDirectory() if output is None else nullcontext(output) as place,
        claimed(place) as folder,
        torch.random.fork_rng([chosen] if chosen.type == "cuda" else []),
        memory_errors(),
    ):
        try:
            state = _earlier_progress(folder, digest, settings)
        except InputError:
            if not overwrite:
                raise
            state = Progress(digest)
        manifest = Manifest(folder)
        manifest.add(folder / CHECKPOINT, *([tutor.kept_trees(folder)] if tutor else []))
        if state.epoch < settings.epochs:
            taught = tutor.trees(folder, progress) if tutor else []
            torch.manual_seed(settings.seed)
            network = _fresh_network(settings, training, taught, tutor).to(chosen)
            trainer = Trainer(network, training, taught, mixed_precision)
            _run(trainer, held_out, folder, state, progress)
        manifest.remove_all_but([])
        return Parser.load(folder, device=device, mixed_precision=_in_parsing(mixed_precision))


def _usable(source: Trees, role: str) -> list[Tree]:
    given: Iterable[Tree] = read_trees(source) if isinstance(source, str | os.PathLike) else source
    trees = [tree for tree in map(simplify, given) if tree]
    if not any(map(constituents, trees)):
        raise InputError(f"there are no {role} trees with a constituent")
    check_length(max(len(tree.words) for tree in trees), MAX_WORDS)
    return trees


def _earlier_progress(folder: Path, run: str, settings: Settings) -> Progress:
    if (folder / CHECKPOINT).exists():
        earlier = read_progress(folder / CHECKPOINT)
    elif (folder / DESCRIPTION).exists():
        earlier = Progress(read_description(folder)["training"]["run"], settings.epochs)
    else:
        return Progress(run)
    if earlier.run != run:
        raise InputError(
            f"{folder} holds a model from other trees or settings; choose another folder, or "
            "replace it with --overwrite or overwrite=True"
        )
    return earlier


def _fresh_network(
    settings: Settings, gold: Sequence[Tree], taught: Sequence[Tree], teacher: Teacher | None
) -> Network:
    vectors = read_word_vectors(settings.word_vectors) if settings.word_vectors else {}
    if vectors:
        settings = replace(settings, word_size=len(next(iter(vectors.values()))))
    lexicon = Lexicon.of([*gold, *dict.fromkeys(taught)], settings.min_count, vectors)
    if teacher:
        vectors = vectors or teacher.word_vectors(lexicon.words, settings.word_size)
        words = sorted({*lexicon.words, *vectors})
        lexicon = replace(lexicon, words=words, wrapper=Lexicon.of(gold, 1).wrapper)
    encoder = Encoder.fetch(settings.encoder) if settings.encoder else None
    network = build_network(settings, lexicon, encoder)
    if vectors:
        rows = [lexicon.word_numbers[word] for word in vectors]
        network.embedder.words.weight.data[rows] = torch.from_numpy(np.stack([*vectors.values()]))
    return network


def _run(trainer: Trainer, dev: list[Tree], folder: Path, state: Progress, shown: bool) -> None:
    network, checkpoint, epochs = (
        trainer.network,
        folder / CHECKPOINT,
        trainer.network.settings.epochs,
    )
    if state.epoch:
        restore(checkpoint, network, trainer.optimizer)
    else:  # Marks the folder as unfinished before any model is in it.
        save_checkpoint(checkpoint, state, network, trainer.optimizer)
    while state.epoch < epochs:
        started, label = time.perf_counter(), f"epoch {state.epoch + 1}/{epochs}"
        with progress_bar(f"trees of {label}", len(trainer), enabled=shown) as advance:
            loss = trainer.run_epoch(state, advance)
        f1 = _dev_f1(network, dev, _in_parsing(trainer.mixed))
        state.epoch, state.stalled = state.epoch + 1, state.stalled + 1
        seconds = time.perf_counter() - started
        state.seconds += seconds
        if f1 >= state.best_f1:
            save_network(network, folder, {"run": state.run, "epoch": state.epoch, "dev_f1": f1})
            state.best_f1, state.stalled = f1, 0
        elif state.stalled > PATIENCE:
            state.rate_scale, state.stalled = state.rate_scale / 2, 0
        save_checkpoint(checkpoint, state, network, trainer.optimizer)
        if shown:
            figures = f"loss {loss:.3f}, dev F1 {f1:.2f}, best {state.best_f1:.2f}"
            print(
                f"{label}: {figures}, {seconds:.1f} s, {state.seconds / 60:.1f} min in all",
                file=sys.stderr,
            )


def _in_parsing(mixed: bool | None) -> bool | None:
    """Off stays off. Otherwise dev F1 is what `Parser.load` will give by default."""
    return None if mixed else mixed


def _dev_f1(network: Network, dev: list[Tree], mixed: bool | None) -> float:
    tags = [tree.tags for tree in dev] if network.settings.tag_size else None
    found = parser_of(network, mixed).parse_batch([tree.words for tree in dev], tags)
    return evaluate(dev, found).f1
