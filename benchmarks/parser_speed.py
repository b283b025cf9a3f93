"""A stored parser's speed from text to printed trees, and what the host allows with any network."""

import copy
import json
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from measuring import medians, parser_for, print_table, run, scratch, seconds_of
from parsing import BANKS, f1_of, trees_of

from lmsearch.parser import Parser, pipeline
from lmsearch.parser.batches import Batch
from lmsearch.parser.network import Network, nodes_of
from lmsearch.parser.parsing import network_of, parser_of
from lmsearch.trees import Tree

PASSES = 3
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


class Replay:
    """A network that costs nothing after its first pass. The host still builds every tree."""

    def __init__(self, network: Network) -> None:
        self.lexicon, self.settings, self.device = network.lexicon, network.settings, network.device
        self._network, self._known = network, {}

    def eval(self) -> "Replay":
        return self

    def predict(self, batch: Batch) -> tuple[Any, ...]:
        key = batch.texts[batch.chosen[0]], int(batch.chosen[0])
        if key not in self._known:
            _, *numbers = self._network.predict(batch)
            self._known[key] = self._network.read(batch).distances, *numbers
        distances, labels, tags = self._known[key]
        return nodes_of(distances, batch.lengths), labels, tags


def rate(parser: Parser, trees: list[Tree]) -> float:
    """Sentences a second in the best pass, handed over as the commands hand them."""
    lines, size = [" ".join(tree.words) for tree in trees], parser.sentences_at_once

    def parse() -> None:
        for first in range(0, len(lines), size):
            "\n".join(parser.parse_to_text(lines[first : first + size]))

    return len(lines) / min(seconds_of(parse) for _ in range(PASSES))


def supar_rate(python: Path, model: Path, gold: list[Tree], threads: int) -> float:
    words = json.dumps([tree.words for tree in gold])
    with scratch() as folder:
        sentences = folder / "sentences.json"
        sentences.write_text(words.replace("(", "-LRB-").replace(")", "-RRB-"))  # As SuPar needs.
        done = run(python, "-c", TIME_SUPAR, model, threads, PASSES, stdin=sentences)
    return len(gold) / float(done.output.split()[-1])


def cpu_rows(options: Any, gold: list[Tree]) -> Iterator[list[object]]:
    for threads in (1, 2):
        torch.set_num_threads(threads)
        parsers = {model.name: Parser.load(model, device="cpu") for model in options.models}
        contestants = {name: partial(rate, parser, gold) for name, parser in parsers.items()}
        if options.supar:
            contestants["SuPar"] = partial(supar_rate, *options.supar, gold, threads)
        rates = medians(options.rounds, contestants)
        for name, figure in rates.items():
            yield [name, threads, round(figure), figure / rates["SuPar"] if options.supar else ""]


def precision_rows(options: Any, gold: list[Tree]) -> Iterator[list[object]]:
    torch.set_num_threads(1)
    network = network_of(Parser.load(options.models[0], device="cpu"))
    with warnings.catch_warnings():  # Torch is moving its int8 to another package.
        warnings.simplefilter("ignore")
        small = torch.ao.quantization.quantize_dynamic(network, {torch.nn.LSTM, torch.nn.Linear})
    rounded = copy.deepcopy(network).half().float()
    for lstm in (part for part in rounded.modules() if isinstance(part, torch.nn.LSTM)):
        lstm.register_forward_pre_hook(lambda _, given: given[0].half().float())
    parsers = {
        "float32": parser_of(network, False),
        "bfloat16": parser_of(network, True),
        "Weights and the LSTMs' inputs rounded to float16": parser_of(rounded, False),
        "int8": parser_of(small, False),
    }
    rates = medians(options.rounds, {n: partial(rate, p, gold) for n, p in parsers.items()})
    for name, parser in parsers.items():
        yield [name, f1_of(parser, gold), round(rates[name])]


def host_rows(options: Any, many: list[Tree]) -> Iterator[list[object]]:
    parser = parser_of(Replay(network_of(Parser.load(options.models[0], device="cpu"))), False)
    for helpers in (0, 1):
        with patch.dict(pipeline.PACES, cpu=pipeline.PACES["cuda"]._replace(helpers=helpers)):
            [figure] = medians(options.rounds, {"host": partial(rate, parser, many)}).values()
        yield [1 + 2 * helpers, round(figure)]


def gpu_rows(options: Any, gold: list[Tree], many: list[Tree]) -> Iterator[list[object]]:
    for model in options.models:
        for name, mixed in [("Mixed", True), ("Full", False)]:
            parser = Parser.load(model, device="cuda", mixed_precision=mixed)
            [figure] = medians(options.rounds, {name: partial(rate, parser, many)}).values()
            yield [model.name, name, f1_of(parser, gold), round(figure)]


def main() -> None:
    parts = ["cpu", "precision", "host", "gpu"]
    parser = parser_for(__doc__)
    parser.add_argument("treebanks", type=Path, help="the folder that holds gum/, masc/ and craft/")
    parser.add_argument("models", type=Path, nargs="+", help="parsers that need no tags")
    parser.add_argument("--supar", nargs=2, type=Path, metavar=("PYTHON", "MODEL"))
    parser.add_argument("--only", nargs="+", choices=parts, default=parts[:3])
    options = parser.parse_args()
    gold, speed = trees_of(options.treebanks / "gum", "test"), "Sentences a second"
    # A test set cannot fill a GPU's batch, and copies of it would share their spellings.
    many = [tree for bank in BANKS for tree in trees_of(options.treebanks / bank, "train")]
    if "cpu" in options.only:
        print_table(["Parser", "Threads", speed, "Ratio to SuPar"], cpu_rows(options, gold))
    if "precision" in options.only:
        print_table(["Precision", "Test F1", speed], precision_rows(options, gold))
    if "host" in options.only:
        print_table(["Threads of the host", speed], host_rows(options, many))
    if "gpu" in options.only:
        print_table(["Parser", "Precision", "Test F1", speed], gpu_rows(options, gold, many))


if __name__ == "__main__":
    main()
