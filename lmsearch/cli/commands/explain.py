"""`lmsearch explain`."""

import argparse
import json
from collections import Counter
from textwrap import indent

from lmsearch.automata.target import Target, Unsatisfiable
from lmsearch.cli.options import add_rest_kind
from lmsearch.cli.running.console import emit, progress, report, warn_once
from lmsearch.cli.translating.flags import add_translator, check_flags
from lmsearch.cli.translating.loader import load_translator, need_weights
from lmsearch.cli.translating.parsing_ahead import with_parses
from lmsearch.cli.translating.searches import add_search, search_of
from lmsearch.cli.translating.sources import (
    Job,
    add_references,
    as_printed,
    forest_of,
    jobs_of,
    references_of,
)
from lmsearch.cli.translating.targets import add_targets, load_glossary
from lmsearch.errors import LimitError
from lmsearch.search.seams.adapters import Strategy
from lmsearch.translating.explanations import Explanation
from lmsearch.translating.translator import Translator, search_forest

SUMMARY = "Say whether the grammar, the model or the search keeps each reference from being chosen."
EXAMPLE = "lmsearch explain test.fr --system fr-en --references test.en"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_translator(parser)
    add_rest_kind(parser)
    add_targets(parser)
    add = parser.add_argument_group("the question").add_argument
    add_references(add, required=True)
    add_search(add)
    add("--json", action="store_true", help="print each explanation as one line of JSON")


def complete(options: argparse.Namespace) -> None:
    check_flags(options)
    need_weights(options)


def run(options: argparse.Namespace) -> None:
    jobs, search, terms = list(jobs_of(options)), search_of(options), load_glossary(options)
    references = references_of(options, jobs)
    translator, kinds = load_translator(options, 1), Counter[str]()
    pairs = zip(with_parses(jobs, translator), as_printed(references, translator), strict=True)
    with progress("sentences", lambda: len(jobs)) as advance:
        for job, wanted in pairs:
            for answer in _explanations(job, wanted, translator, search, terms & job.target):
                kinds[answer.kind] += 1
                emit((_as_json if options.json else _as_text)(job.number, answer) + "\n")
            advance(1)
    report("total", ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common()) or 0)


def _explanations(
    job: Job, wanted: list[str], translator: Translator, search: Strategy, target: Target
) -> list[Explanation]:
    try:
        result, complaints = search_forest(translator, forest_of(job, translator), search, target)
        answers = [result.why_not(text) for text in wanted if text.strip()]
    except (LimitError, Unsatisfiable) as error:
        answers, complaints = [], [f"{job.place}: {error}"]
    for complaint in complaints:
        warn_once(complaint)
    return answers


def _as_text(number: str, answer: Explanation) -> str:
    return f"{number}: {' '.join(answer.words)}\n" + indent(str(answer), "  ")


def _as_json(number: str, answer: Explanation) -> str:
    found, wanted = answer.best, answer.derivation
    record = {"id": number, "text": " ".join(answer.words), "kind": answer.kind}
    scores = {"score": wanted and wanted.score, "best_score": found and found.score}
    details = {
        "prefix": answer.prefix,
        "suffix": answer.suffix,
        "missing": answer.missing,
        "terms": list(map(repr, answer.terms)),
        "losses": answer.losses,
        "search": answer.search and repr(answer.search),
    }
    return json.dumps({**record, "best": found and found.text, **scores, **details})
