"""Search errors, search time and memory on the captions, beside the `lazy` decoder."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from measuring import (
    LMSEARCH,
    best_scores,
    lines_of,
    medians,
    parser_for,
    print_table,
    run,
    scratch,
)

import lmsearch as ls
from lmsearch.testing import rescore

ORDER, MAX_SPAN, BEAM = 5, 15, 300
SEARCH_ERROR = 0.002
MARKERS_BONUS = 0.7991  # lazy counts <s> and </s> as words.
SEARCHES = {"incremental": ls.Incremental(BEAM), "cube": ls.CubePruning(BEAM)}


@dataclass(frozen=True)
class Workload:
    stem: Path
    folder: Path
    lm: ls.LanguageModel
    weights: ls.Weights
    forests: list[ls.Forest]
    best: list[float]

    def errors(self, scores: Iterable[float]) -> int:
        return sum(s < best - SEARCH_ERROR for s, best in zip(scores, self.best, strict=True))


def prepare(data: Path, split: str, folder: Path, build_binary: Path) -> Workload:
    text, stem = data / "multi30k/lm-text.de.xz", data / "captions" / split
    ls.estimate(text, ORDER, folder / "de.lms", rest="lower")
    ls.estimate(text, ORDER, folder / "de.arpa", rest="lower")
    lower = " ".join(f"{folder}/de.order{order}.arpa" for order in range(1, ORDER))
    run(build_binary, "-r", lower, folder / "de.arpa", folder / "de.kenlm")
    grammar = ls.Grammar.load(stem.with_suffix(".scfg.xz"))
    forests = [grammar.parse(line, MAX_SPAN) for line in lines_of(stem.with_suffix(".en"))]
    (folder / "graphs").mkdir()
    for number, forest in enumerate(forests):
        forest.save(folder / "graphs" / str(number), format="lazy")
    weights, best = ls.Weights.load(stem.parent / "weights"), stem.with_suffix(".best.tsv")
    return Workload(stem, folder, ls.load(folder / "de.lms"), weights, forests, best_scores(best))


def search_seconds(work: Workload, name: str) -> float:
    searches = (ls.decode(forest, work.lm, work.weights, SEARCHES[name]) for forest in work.forests)
    return sum(result.stats.seconds for result in searches)


def our_quality(work: Workload, name: str) -> tuple[int, int]:
    """Errors, by scores worked out from scratch, and the whole command's peak memory."""
    found = (ls.decode(f, work.lm, work.weights, SEARCHES[name]).best for f in work.forests)
    command = run(
        *(*LMSEARCH, "decode", work.stem.with_suffix(".en"), "--lm", work.folder / "de.lms"),
        *(
            "--grammar",
            work.stem.with_suffix(".scfg.xz"),
            "--weights",
            work.stem.parent / "weights",
        ),
        *("--max-span", MAX_SPAN, "--search", name, "--beam", BEAM),
    )
    scores = (rescore(best, work.lm, work.weights) for best in found)
    return work.errors(scores), round(command.megabytes)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds captions/ and multi30k/")
    parser.add_argument("--lazy", type=Path, required=True, help="lazy's decode program")
    parser.add_argument("--kenlm", type=Path, required=True, help="the folder of KenLM's programs")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    options = parser.parse_args()
    with scratch() as folder:
        work = prepare(options.data, options.split, folder, options.kenlm / "build_binary")
        lazy = [options.lazy, "-i", folder / "graphs", "-l", folder / "de.kenlm", "-t", 1]
        lazy += ["-w", work.stem.parent / "weights", "-K"]
        timers = {name: lambda name=name: search_seconds(work, name) for name in SEARCHES}
        timers["lazy"] = lambda: run(*lazy, BEAM).seconds - run(*lazy, 1).seconds
        seconds = medians(options.rounds, timers)
        quality = {name: our_quality(work, name) for name in SEARCHES}
        records = run(*lazy, BEAM).output.splitlines()
        quality["lazy"] = work.errors(float(r.split()[-1]) - MARKERS_BONUS for r in records), ""
    print_table(
        ["Search", "Errors", "Peak, MB", "Search, s", "Times as fast as lazy"],
        (
            [name, *quality[name], seconds[name], seconds["lazy"] / seconds[name]]
            for name in seconds
        ),
    )


if __name__ == "__main__":
    main()
