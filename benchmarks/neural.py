"""The captions system with a neural translation model: search, reranking, and the model alone."""

import argparse
import random
import resource
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import sacremoses
import torch
import transformers
from measuring import print_table, scratch
from sacrebleu import BLEU
from sacrebleu.significance import PairedTest
from workloads import SEARCH_ERROR, Captions, add_data

import lmsearch as ls
from lmsearch import targets
from lmsearch._util.streams import map_in_order
from lmsearch.backends import Transformers
from lmsearch.training import tune

PROMPT = "translate English to German: {source}"
FIRST_WEIGHT, ITERATIONS = 0.6, 3
LIST_SIZES = 25, 50
LONG_LIST, MODEL_BEAM = 1000, 5
NARROW_BEAMS = 150, 400
SHORTEST_TERM = 5  # Letters.


class Outcome(NamedTuple):
    texts: list[str]
    scores: list[float]
    tokens: float  # For a sentence.
    seconds: float
    outside: float  # The share of that time outside the network.


class Systems:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.dev, self.test = (Captions(options.data, split, folder) for split in ("dev", "test"))
        self.backend = Transformers(options.model, prompt=PROMPT, languages=("en", "de"))
        self.models = {"LanguageModel": self.dev.lm, "Neural": ls.LanguageModel(self.backend)}
        self.forests = list(self.test.forests())
        self.plain_weights = self._tuned("plain", self.dev.lm, self.dev.weights)
        self.weights = self._tuned(
            "both", self.models, {**self.plain_weights, "Neural": FIRST_WEIGHT}
        )

    def _tuned(self, name: str, models: object, first: ls.Weights) -> ls.Weights:
        if not (path := self.folder / f"{name}.weights").exists():
            given = list(self.dev.forests()), self.dev.references, models, first
            settings = {"iterations": ITERATIONS, "threads": self.options.threads, "progress": True}
            tune(*given, **settings).weights.save(path)
        return ls.Weights.load(path)

    def plain(self, forest: ls.Forest) -> tuple[str, float]:
        return ls.decode(forest, self.dev.lm, self.plain_weights).best.text, 0.0

    def search(self, beam: int, forest: ls.Forest, target: object = None) -> tuple[str, float]:
        best = ls.decode(forest, self.models, self.weights, ls.Auto(beam), target=target).best
        return best.text, best.score

    def rerank(self, size: int, forest: ls.Forest) -> tuple[str, float]:
        """The list is the n-gram system's own. Its strings share their prefixes."""
        found = ls.decode(forest, self.dev.lm, self.plain_weights, kbest=size).kbest(
            size, unique=True
        )
        extra = self.models["Neural"].given(forest.source).score_batch(d.words for d in found)
        pairs = zip(found, extra, strict=True)
        scored = ((d.text, self.weights.dot({**d.features, "Neural": more})) for d, more in pairs)
        return max(scored, key=lambda pair: pair[1])

    def measure(self, method: Callable, count: int | None = None, threads: int = 0) -> Outcome:
        forests, backend = self.forests[:count], self.backend
        tokens, inside, started = backend.tokens, backend.seconds, time.perf_counter()
        texts, scores = zip(
            *map_in_order(method, forests, threads or self.options.threads), strict=True
        )
        seconds, each = time.perf_counter() - started, (backend.tokens - tokens) / len(forests)
        return Outcome([*texts], [*scores], each, seconds, 1 - (backend.seconds - inside) / seconds)


def own_search(name: str, sentences: list[str]) -> list[str]:
    """The model's beam search, with its output tokenised and lower-cased as the references are."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model, texts = transformers.AutoModelForSeq2SeqLM.from_pretrained(name), []
    english, german = sacremoses.MosesDetokenizer("en"), sacremoses.MosesTokenizer("de")
    raw = [english.detokenize(sentence.split()) for sentence in sentences]
    prompts = [PROMPT.format(source=text[:1].upper() + text[1:]) for text in raw]
    for first in range(0, len(prompts), 20):
        batch = tokenizer(prompts[first : first + 20], return_tensors="pt", padding=True)
        with torch.no_grad():
            made = model.generate(**batch, num_beams=MODEL_BEAM, max_new_tokens=80)
        texts += tokenizer.batch_decode(made, skip_special_tokens=True)
    return [german.tokenize(text, return_str=True).lower() for text in texts]


def quality_rows(systems: Systems) -> Iterator[list[object]]:
    """A term is a long word of each reference, which only the last row is told of."""
    test, chance, beam = systems.test, random.Random(0), ls.Auto().beam
    words = ([w for w in text.split() if len(w) >= SHORTEST_TERM] for text in test.references)
    terms = {
        source: chance.choice(some or ["."])
        for source, some in zip(test.sentences, words, strict=True)
    }

    def with_term(forest: ls.Forest) -> tuple[str, float]:
        try:
            return systems.search(beam, forest, targets.require(terms[forest.source]))
        except ls.Unsatisfiable:
            return systems.search(beam, forest)

    runs = {"The default search": systems.measure(partial(systems.search, beam))}
    runs["The n-gram system"] = systems.measure(systems.plain)
    for size in systems.options.lists:
        runs[f"Reranking {size}"] = systems.measure(partial(systems.rerank, size))
    runs["The model's own search"] = Outcome(
        own_search(systems.options.model, test.sentences), [0], 0, 0, 0
    )
    runs["The default, with the term"] = systems.measure(with_term)
    metric = BLEU(tokenize="none", force=True, references=[test.references])
    named = [(name, done.texts) for name, done in runs.items()]
    tested = PairedTest(named, {"BLEU": metric}, None, "bs")()[1]["BLEU"]
    for (name, done), result in zip(runs.items(), tested, strict=True):
        pairs = zip(test.sentences, done.texts, strict=True)
        kept = statistics.fmean(terms[source] in text.split() for source, text in pairs)
        chance_of = "" if result.p_value is None else f"{result.p_value:.3f}"
        yield [
            name,
            result.score,
            chance_of,
            statistics.fmean(done.scores),
            round(done.tokens),
            kept,
        ]


def effort_rows(systems: Systems) -> Iterator[list[object]]:
    count = systems.options.sentences
    long = systems.measure(partial(systems.rerank, LONG_LIST), count, 1)
    runs = {f"Reranking {LONG_LIST:,}": long}
    for beam in (*NARROW_BEAMS, ls.Auto().beam):
        runs[f"Beam {beam}"] = systems.measure(partial(systems.search, beam), count, 1)
    runs[f"Beam {beam}, {systems.options.threads} threads"] = systems.measure(
        partial(systems.search, beam), count
    )
    for name, done in runs.items():
        gains = [ours - theirs for ours, theirs in zip(done.scores, long.scores, strict=True)]
        counts = f"{sum(g > SEARCH_ERROR for g in gains)} / {sum(g < -SEARCH_ERROR for g in gains)}"
        yield [
            name,
            statistics.fmean(done.scores),
            counts,
            round(done.tokens),
            done.seconds / count,
            done.outside,
        ]


def megabytes_of_a_list(systems: Systems) -> float:
    """What the process grows by for each result that is held, once its caches are warm."""

    def resident() -> float:
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20

    def held() -> tuple[ls.Result, list[ls.Derivation]]:
        result = ls.decode(systems.forests[0], systems.models, systems.weights, kbest=100)
        return result, result.kbest(100, unique=True)

    held()
    before, results = resident(), [held() for _ in range(3)]
    return (resident() - before) / len(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    parser.add_argument("--model", default="google-t5/t5-small", help="of T5's kind")
    parser.add_argument("--folder", type=Path, help="to keep the n-gram model and the weights in")
    parser.add_argument("--threads", type=int, default=8, help="sentences in each pass")
    parser.add_argument("--lists", type=int, nargs="+", default=LIST_SIZES, help="sizes to rerank")
    parser.add_argument("--sentences", type=int, default=20, help="for the long list")
    parser.add_argument(
        "--only", nargs="*", choices=["quality", "effort"], default=["quality", "effort"]
    )
    options = parser.parse_args()
    with scratch() as temporary:
        systems = Systems(options, options.folder or temporary)
        if "quality" in options.only:
            print_table(
                ["Method", "BLEU", "p", "Mean score", "Tokens", "Terms kept"], quality_rows(systems)
            )
        if "effort" in options.only:
            heading = [
                "Method",
                "Mean score",
                "Better / worse",
                "Tokens",
                "Seconds",
                "Outside the network",
            ]
            print_table(heading, effort_rows(systems))
            print(f"\nA result with a list of 100 holds {megabytes_of_a_list(systems):.0f} MB.")


if __name__ == "__main__":
    main()
