"""`lmsearch explain`."""

import argparse
import json
from collections import Counter
from textwrap import indent

from lmsearch.automata.target import Target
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
from lmsearch.cli.translating.targets import add_targets, load_glossary, search_within
from lmsearch.errors import InputError, LimitError
from lmsearch.search.seams.adapters import Strategy
from lmsearch.translating.explanations import Explanation
from lmsearch.translating.translator import Translator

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
    translator, kinds, failures = load_translator(options, 1), Counter[str](), 0
    pairs = zip(with_parses(jobs, translator), as_printed(references, translator), strict=True)
    with progress("sentences", lambda: len(jobs)) as advance:
        for job, wanted in pairs:
            answers, faults = _explain(job, wanted, translator, search, terms & job.target)
            for fault in faults:
                warn_once(f"{job.place}: {fault}")
            for answer in answers:
                emit((_as_json if options.json else _as_text)(job.number, answer) + "\n")
            kinds.update(answer.kind for answer in answers)
            failures += bool(faults)
            advance(1)
    report("total", ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common()) or 0)
    if failures:
        raise InputError(f"{failures:,} line(s) could not be explained as they were given")


def _explain(
    job: Job, wanted: list[str], translator: Translator, search: Strategy, target: Target
) -> tuple[list[Explanation], list[str]]:
    try:
        found = search_within(translator, forest_of(job, translator), search, target)
        for complaint in found.complaints:
            warn_once(complaint)
        return [found.result.why_not(text) for text in wanted if text.strip()], found.unmet
    except LimitError as error:
        return [], [str(error)]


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
        "rejected": answer.is_rejected,
        "losses": answer.losses,
        "search": answer.search and repr(answer.search),
    }
    return json.dumps({**record, "best": found and found.text, **scores, **details})
