"""`lmsearch parser train`."""

import argparse
from dataclasses import asdict
from typing import Any

from lmsearch.cli.options import add_device, add_dialect, positive, use_threads
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import emit
from lmsearch.errors import InputError
from lmsearch.trees import read_trees

SUMMARY = "Train a parser on bracketed trees. The same command goes on after a kill."
EXAMPLE = "lmsearch parser train --train train.mrg.gz --dev dev.mrg.gz -o gum.parser"

PRESETS = ("default", "paper", "tiny", "student", "fast")
SETTINGS = ("epochs", "seed", "encoder", "word_vectors", "loss", "upper_layers")
PASSED_ON = ("teacher", "device", "mixed_precision", "overwrite")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--train",
        type=Use.READ,
        nargs="+",
        required=True,
        metavar="TREES",
        help="the trees to learn from",
    )
    add(
        "--dev",
        type=Use.READ,
        nargs="+",
        required=True,
        metavar="TREES",
        help="those that choose the best epoch",
    )
    add("-o", "--output", type=Use.FILL, required=True, metavar="MODEL", help="the model's folder")
    add("--overwrite", action="store_true", help="replace a model from other trees or settings")
    add(
        "--teacher",
        type=Use.READ,
        metavar="MODEL",
        help="a better parser, whose trees are learnt too",
    )
    add(
        "--unlabelled",
        type=Use.READ,
        nargs="+",
        action="extend",
        metavar="TEXT",
        help="for the teacher to parse",
    )
    add_dialect(parser)
    add_device(parser)
    add = parser.add_argument_group("settings").add_argument
    add(
        "--preset", choices=PRESETS, help="(default: student with a teacher, and otherwise default)"
    )
    add("--epochs", type=positive, metavar="N")
    add("--seed", type=int, metavar="N")
    add(
        "--encoder",
        type=Use.READ_IF_THERE,
        metavar="NAME",
        help="a pretrained encoder, by hub name or folder",
    )
    add(
        "--word-vectors",
        type=Use.READ,
        metavar="FILE",
        help="pretrained vectors, in GloVe's text format",
    )
    add("--loss", choices=["rank", "squared"], help="for the paper preset's distances")
    add("--upper-layers", type=int, metavar="N", help="0 drops the paper preset's upper LSTM")
    add("--set", nargs="+", action="extend", default=[], metavar="NAME=VALUE", help="any other")


def run(options: argparse.Namespace) -> None:
    from lmsearch.parser import Settings, train
    from lmsearch.parser.learning.teaching import read_sentences

    changes = {name: value for name in SETTINGS if (value := getattr(options, name)) is not None}
    changes |= dict(_change(text, asdict(Settings())) for text in options.set)
    preset = options.preset or ("student" if options.teacher else "default")
    settings = Settings.preset(preset, **changes)
    use_threads(options.threads)
    trees, dev = (
        [tree for path in paths for tree in read_trees(path, dialect=options.dialect)]
        for paths in (options.train, options.dev)
    )
    chosen = {name: getattr(options, name) for name in PASSED_ON}
    if options.unlabelled:
        chosen["unlabelled"] = [s for path in options.unlabelled for s in read_sentences(path)]
    parser = train(trees, dev, options.output, settings, progress=True, **chosen)
    emit(f"F1 {parser.dev_f1:.2f}\n")


def _change(text: str, defaults: dict[str, Any]) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    name = name.replace("-", "_")
    try:
        return name, type(defaults.get(name, ""))(value)
    except ValueError:
        raise InputError(f"{name} takes a value like {defaults[name]}, not {value!r}") from None
