"""Trains the parser's presets and ablations, and measures F1 and speed, beside SuPar's speed.

Models are kept in a folder, so a second run only measures. `--gpu` runs the checks for CUDA.
"""

import html
import json
import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from measuring import lines_of, medians, parser_for, print_table, run, scratch, seconds_of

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
STUDENT = Settings.preset("student", epochs=24)
NAMES, FAST = [*MODELS, "teacher", "student"], ["default", "student"]
BANKS = ("gum", "masc", "craft")
MASC_COPIES = 3  # Its genres are the nearest to GUM's, and it is the smallest text.
TIME_SUPAR = """
import json, sys, time, torch
from supar import Parser
torch.set_num_threads(int(sys.argv[2]))
parser, sentences, times = Parser.load(sys.argv[1]), json.load(sys.stdin), []
for _ in range(int(sys.argv[3])):
    started = time.perf_counter()
    [str(tree) for tree in parser.predict(sentences, lang=None, verbose=False).sentences]
    times.append(time.perf_counter() - started)
print(min(times))
"""


def trees_of(treebank: Path, part: str) -> list[Tree]:
    return [tree for tree in map(simplify, read_trees(treebank / f"{part}.mrg.gz")) if tree]


def trained(treebank: Path, folder: Path, settings: Settings, device: str, **taught: Any) -> Parser:
    files = treebank / "train.mrg.gz", treebank / "dev.mrg.gz"
    return train(*files, folder, settings, device=device, progress=True, **taught)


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


def model_named(name: str, treebanks: Path, models: Path) -> Parser:
    gum, folder = treebanks / "gum", models / name
    if name == "teacher":
        encoder = lower_layers(models / f"roberta-{TEACHER_LAYERS}")
        return trained(gum, folder, Settings.preset(encoder=encoder, **TEACHER), "cpu")
    if name == "student":
        teacher, text = model_named("teacher", treebanks, models), unlabelled_text(treebanks)
        return trained(gum, folder, STUDENT, "cpu", teacher=teacher, unlabelled=text)
    return trained(gum, folder, MODELS[name], "cpu")


def parse(parser: Parser, gold: list[Tree]) -> list[Tree]:
    tags = [tree.tags for tree in gold] if parser.settings.tag_size else None
    return parser.parse_batch([" ".join(tree.words) for tree in gold], tags)


def f1_of(parser: Parser, gold: list[Tree]) -> float:
    return evaluate(gold, parse(parser, gold)).f1


def rate(parser: Parser, gold: list[Tree]) -> float:
    """Sentences a second from text to printed trees, in the best pass."""
    passes = (seconds_of(lambda: list(map(str, parse(parser, gold)))) for _ in range(PASSES))
    return len(gold) / min(passes)


def supar_rate(python: Path, model: Path, gold: list[Tree], threads: int) -> float:
    words = json.dumps([tree.words for tree in gold])
    with scratch() as folder:
        sentences = folder / "sentences.json"
        sentences.write_text(words.replace("(", "-LRB-").replace(")", "-RRB-"))  # As SuPar needs.
        done = run(python, "-c", TIME_SUPAR, model, threads, PASSES, stdin=sentences)
    return len(gold) / float(done.output.split()[-1])


def accuracy_rows(treebanks: Path, models: Path, names: list[str]) -> Iterator[list[object]]:
    for name in names:
        parser = model_named(name, treebanks, models)
        scores = [
            f1_of(parser, trees_of(treebanks / bank, "test"))
            for bank in (BANKS if name in FAST else BANKS[:1])
        ]
        yield [name, parser.dev_f1, *scores, *[""] * (len(BANKS) - len(scores))]


def speed_rows(
    gum: Path, model: Path, supar: list[Path] | None, rounds: int
) -> Iterator[list[object]]:
    gold, parser = trees_of(gum, "test"), Parser.load(model, device="cpu")
    for threads in (1, 2):
        torch.set_num_threads(threads)
        contestants = {"ours": partial(rate, parser, gold)}
        if supar:
            contestants["theirs"] = partial(supar_rate, *supar, gold, threads)
        ours, *theirs = medians(rounds, contestants).values()
        yield [model.name, threads, ours, *theirs, *(ours / other for other in theirs)]


def gpu_rows(treebanks: Path, models: Path, rounds: int) -> Iterator[list[object]]:
    for name, bank, settings in [
        ("default", "gum", Settings()),
        ("paper", "craft", Settings.preset("paper", epochs=8)),
    ]:
        folder, gold = models / f"{name}-{bank}-gpu", trees_of(treebanks / bank, "test")
        trained(treebanks / bank, folder, settings, "cuda")
        # GUM's test set cannot fill a batch, and copies of it would share their spellings.
        many = trees_of(treebanks / bank, "train")
        for precision, mixed in [("mixed", True), ("full", False)]:
            parser = Parser.load(folder, device="cuda", mixed_precision=mixed)
            speed = statistics.median(rate(parser, many) for _ in range(rounds))
            yield [f"{name} on {bank}", f"GPU, {precision}", f1_of(parser, gold), round(speed)]
        if bank == "gum":
            yield [f"{name} on {bank}", "CPU", f1_of(Parser.load(folder, device="cpu"), gold), ""]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("treebanks", type=Path, help="the folder that holds gum/, masc/ and craft/")
    parser.add_argument("models", type=Path, help="the folder for the models")
    parser.add_argument("--supar", nargs=2, type=Path, metavar=("PYTHON", "MODEL"))
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--gpu", action="store_true")
    options = parser.parse_args()
    if not options.gpu:
        scores = list(accuracy_rows(options.treebanks, options.models, options.only))
        print_table(["Model", "Dev F1", "Test F1", "On MASC", "On CRAFT"], scores)
        for name in filter(FAST.__contains__, options.only):
            gum, model = options.treebanks / "gum", options.models / name
            rows = speed_rows(gum, model, options.supar, options.rounds)
            print_table(["Model", "Threads", "Sentences a second", "SuPar's", "Ratio"], rows)
    elif torch.cuda.is_available():
        print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
        rows = gpu_rows(options.treebanks, options.models, options.rounds)
        print_table(["Model", "Parsed on", "Test F1", "Sentences a second"], rows)
    else:
        sys.exit("--gpu needs CUDA")


if __name__ == "__main__":
    main()
