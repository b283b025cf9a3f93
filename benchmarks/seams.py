"""What a second model, a stateful feature and a compiled decoder cost, on the captions."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from building import build
from measuring import lines_of, medians, parser_for, print_table, scratch, take_turns
from workloads import MAX_SPAN, Captions, Measured, add_data, count_errors

import lmsearch as ls

HERE = Path(__file__).parent
TRIGRAM_SHARE = 1 / 3  # Of the model's weight.
WIDE = [ls.LeftToRight(100_000), ls.CoarseToFine(30_000)]
CELL_SEARCHES = [ls.Incremental(300), ls.CubePruning(300)]


class Idle:
    name = "Idle"

    def score(self, edge: ls.Edge, children: tuple) -> tuple[float, None]:
        return 0.0, None


def timed(work: Captions, decode: Callable[[ls.Forest], ls.Result]) -> tuple[float, list[float]]:
    seconds, scores = 0.0, []
    for forest in work.forests():
        started = time.perf_counter()
        scores.append(decode(forest).best.score)
        seconds += time.perf_counter() - started
    return seconds, scores


def several_models(work: Captions, rounds: int) -> None:
    weight, rows = work.weights["LanguageModel"], []
    shares = {"LanguageModel": weight * (1 - TRIGRAM_SHARE), "Trigram": weight * TRIGRAM_SHARE}
    both = {"LanguageModel": work.lm, "Trigram": ls.estimate(work.text, 3, rest="lower")}
    decode = partial(ls.decode, lm=both, weights={**work.weights, **shares})
    wide = [timed(work, partial(decode, search=search))[1] for search in WIDE]
    best = list(map(max, *wide))

    def together() -> Measured:
        seconds, scores = timed(work, decode)
        return Measured(seconds, count_errors(scores, best))

    outcomes = take_turns(rounds, {"5-gram": lambda: work.search(None), "Both": together})
    for name, some in outcomes.items():
        seconds = median(outcome.seconds for outcome in some)
        rows.append([name, seconds, seconds / (rows[0][1] if rows else seconds), some[0].errors])
    print_table(["Models", "Seconds", "Ratio", "Errors"], rows)


def idle_features(work: Captions, rounds: int) -> None:
    compiled, rows = build(HERE / "idle_feature.pyx", work.folder).make(), []
    for search in (None, CELL_SEARCHES[0]):
        decode = partial(ls.decode, lm=work.lm, weights=work.weights, search=search)
        timers = {
            name: lambda run=partial(decode, features=features): timed(work, run)[0]  # noqa: B008
            for name, features in {"none": [], "C": [compiled], "Python": [Idle()]}.items()
        }
        plain, *others = medians(rounds, timers).values()
        rows.append([search or "The default", plain, *(seconds / plain for seconds in others)])
    print_table(["Search", "No feature, s", "Compiled, ratio", "Python, ratio"], rows)


def decoder_round(work: Captions, decoder: Any, search: Any) -> list[Measured]:
    """The Cython decoder and `ls.decode`, taking turns at each sentence."""
    seconds, scores = [0.0, 0.0], ([], [])
    for sentence, forest in zip(work.sentences, work.forests(), strict=True):
        started = time.perf_counter()
        scores[0].append(decoder.translate(sentence, ls.Chart(work.lm, work.weights, search))[1])
        halfway = time.perf_counter()
        scores[1].append(ls.decode(forest, work.lm, work.weights, search).best.score)
        seconds = [seconds[0] + halfway - started, seconds[1] + time.perf_counter() - halfway]
    return [Measured(seconds[side], count_errors(scores[side], work.best)) for side in (0, 1)]


def cython_decoder(work: Captions, rounds: int) -> None:
    """Its time includes parsing and handing over rules. That of `ls.decode` is search alone."""
    cky = build(HERE.parent / "examples/compiled/cky.pyx", work.folder)
    decoder, rows = cky.Decoder(lines_of(work.rules), MAX_SPAN), []
    for search in CELL_SEARCHES:
        runs = [decoder_round(work, decoder, search) for _ in range(rounds)]
        ours, theirs = (median(run[side].seconds for run in runs) for side in (0, 1))
        rows.append([search, ours, theirs, ours / theirs, *(side.errors for side in runs[0])])
    print_table(["Search", "Cython, s", "`ls.decode`, s", "Ratio", "Errors", "`ls.decode`'s"], rows)


def main() -> None:
    parts = {"models": several_models, "features": idle_features, "decoder": cython_decoder}
    parser = parser_for(__doc__)
    add_data(parser)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    with scratch() as folder:
        work = Captions(options.data, options.split, folder)
        for name in [options.only] if options.only else parts:
            parts[name](work, options.rounds)


if __name__ == "__main__":
    main()
