"""Scores laid out as EVALB lays them out, so that scripts written for it can read them."""

from collections.abc import Iterator, Sequence

from lmsearch.trees.evalb import ERROR, SKIPPED, VALID, SentenceScore
from lmsearch.trees.scoring import BracketScore, percent

RULE = "=" * 76
HEADING = (
    "  Sent.                        Matched  Bracket   Cross        Correct Tag",
    " ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy",
)


def pooled(rows: Sequence[SentenceScore]) -> BracketScore:
    return sum((row.score for row in rows), BracketScore())


def report_lines(rows: Sequence[SentenceScore], cutoff: int) -> Iterator[str]:
    yield from (*HEADING, RULE)
    for number, row in enumerate(rows, 1):
        place = f"{number:4d}{row.length:5d}{row.status:5d}"
        yield place + _figures(row.score, row.crossing, (8, 7, 6, 7, 5, 7, 7, 6, 9))
    yield RULE
    crossing = sum(row.crossing for row in rows)
    yield _figures(pooled(rows), crossing, (22, 7, 7, 6, 6, 7, 7, 6, 9))
    yield "=== Summary ==="
    yield from _summary("All", rows)
    yield from _summary(f"len<={cutoff}", [row for row in rows if row.length <= cutoff])


def _figures(score: BracketScore, crossing: int, widths: Sequence[int]) -> str:
    figures = [
        f"{score.recall:.2f}",
        f"{score.precision:.2f}",
        score.matched,
        score.gold,
        score.test,
    ]
    figures += [crossing, score.words, score.correct_tags]
    figures += [f"{percent(score.correct_tags, score.words):.2f}"]
    return "".join(f" {figure:>{width - 1}}" for figure, width in zip(figures, widths, strict=True))


def _summary(title: str, rows: Sequence[SentenceScore]) -> Iterator[str]:
    score, crossings = pooled(rows), [row.crossing for row in rows if row.status == VALID]
    counts = {
        "sentence": len(rows),
        "Error sentence": sum(row.status == ERROR for row in rows),
        "Skip  sentence": sum(row.status == SKIPPED for row in rows),
        "Valid sentence": score.sentences,
    }
    rates = {
        "Bracketing Recall": score.recall,
        "Bracketing Precision": score.precision,
        "Bracketing FMeasure": score.f1,
        "Complete match": percent(score.exact, score.sentences),
        "Average crossing": sum(crossings) / max(score.sentences, 1),
        "No crossing": percent(crossings.count(0), score.sentences),
        "2 or less crossing": percent(sum(count <= 2 for count in crossings), score.sentences),
        "Tagging accuracy": percent(score.correct_tags, score.words),
    }
    yield from ("", f"-- {title} --")
    yield from (f"{f'Number of {name}':<26}= {count:6d}" for name, count in counts.items())
    yield from (f"{name:<26}= {rate:6.2f}" for name, rate in rates.items())
