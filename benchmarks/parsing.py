"""Trains the parser's presets and ablations on a CPU, and measures their F1.

Models are kept in a folder, so a second run only measures.
"""

import argparse
import html
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measuring import lines_of, print_table

from lmsearch.parser import Parser, Settings, train
from lmsearch.trees import Tree, evaluate, read_trees, simplify

PASSES = 3
REDUCED = {"epochs": 15, "word_size": 100, "tag_size": 50, "hidden_size": 128, "head_size": 128}
MODELS = {
    "default": Settings(),
    "encoder": Settings.preset(encoder="sentence-transformers/all-MiniLM-L6-v2"),
    "reduced": Settings.preset("paper", **REDUCED),
    "no-upper": Settings.preset("paper", upper_layers=0, **REDUCED),
    "squared": Settings.preset("paper", loss="squared", **REDUCED),
}
TEACHER_ENCODER, TEACHER_LAYERS = "FacebookAI/roberta-base", 8
TEACHER = {"epochs": 5, "encoder_learning_rate": 0.0001}
STUDENTS = {"student": Settings.preset("student", epochs=24), "fast": Settings.preset("fast")}
NAMES, FAST = [*MODELS, "teacher", *STUDENTS], ["default", *STUDENTS]
BANKS = ("gum", "masc", "craft")
MASC_COPIES = 3  # Its genres are the nearest to GUM's, and it is the smallest text.


def trees_of(treebank: Path, part: str) -> list[Tree]:
    return [tree for tree in map(simplify, read_trees(treebank / f"{part}.mrg.gz")) if tree]


def lower_layers(folder: Path) -> str:
    """The encoder less its top layers, which makes it a third cheaper."""
    from transformers import AutoModel, AutoTokenizer

    if not folder.exists():
        model = AutoModel.from_pretrained(TEACHER_ENCODER, num_hidden_layers=TEACHER_LAYERS)
        model.save_pretrained(folder)
        AutoTokenizer.from_pretrained(TEACHER_ENCODER).save_pretrained(folder)
    return str(folder.resolve())


def unlabelled_text(treebanks: Path) -> list[tuple[str, ...]]:
    """Training parts alone, less any sentence that some dev or test set has too."""

    def captions(name: str) -> list[tuple[str, ...]]:
        lines = lines_of(treebanks.parent / "multi30k" / name)
        return [tuple(html.unescape(line).split()) for line in lines]

    def words(bank: str, part: str) -> list[tuple[str, ...]]:
        return [tree.words for tree in trees_of(treebanks / bank, part)]

    held_out = {*captions("val.en"), *captions("test2016.en")}
    held_out.update(*(words(bank, part) for bank in BANKS for part in ("dev", "test")))
    text = words("masc", "train") * MASC_COPIES + words("craft", "train") + captions("train.en.xz")
    return [sentence for sentence in text if sentence not in held_out]


def model_named(name: str, options: Any) -> Parser:
    taught: dict[str, Any] = {}
    if name == "teacher":
        encoder = lower_layers(options.models / f"roberta-{TEACHER_LAYERS}")
        settings = Settings.preset(encoder=encoder, **TEACHER)
    elif name in STUDENTS:
        settings, teacher = STUDENTS[name], model_named("teacher", options)
        taught = {"teacher": teacher, "unlabelled": unlabelled_text(options.treebanks)}
    else:
        settings = MODELS[name]
    files = (options.treebanks / "gum" / f"{part}.mrg.gz" for part in ("train", "dev"))
    how = {"device": "cpu", "mixed_precision": options.mixed_precision, "progress": True}
    return train(*files, options.models / name, settings, **how, **taught)


def parse(parser: Parser, gold: list[Tree]) -> list[Tree]:
    tags = [tree.tags for tree in gold] if parser.settings.tag_size else None
    return parser.parse_batch([" ".join(tree.words) for tree in gold], tags)


def f1_of(parser: Parser, gold: list[Tree]) -> float:
    return evaluate(gold, parse(parser, gold)).f1


def accuracy_rows(options: Any) -> Iterator[list[object]]:
    for name in options.only:
        parser = model_named(name, options)
        scores = [
            f1_of(parser, trees_of(options.treebanks / bank, "test"))
            for bank in (BANKS if name in FAST else BANKS[:1])
        ]
        yield [name, parser.dev_f1, *scores, *[""] * (len(BANKS) - len(scores))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="the folder that holds gum/, masc/ and craft/")
    parser.add_argument("models", type=Path, help="the folder for the models")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--mixed-precision", action="store_true", help="for training")
    options = parser.parse_args()
    scores = list(accuracy_rows(options))
    print_table(["Model", "Dev F1", "Test F1", "On MASC", "On CRAFT"], scores)


if __name__ == "__main__":
    main()
