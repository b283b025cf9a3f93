"""`lmsearch parser eval`."""

import argparse

from lmsearch.cli.options import add_dialect
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import emit, report
from lmsearch.errors import InputError
from lmsearch.trees import evaluate
from lmsearch.trees.evalb import VALID, Parameters, score_files
from lmsearch.trees.evalb_report import pooled, report_lines

SUMMARY = "Print labelled precision, recall and F1 of trees against gold trees."
EXAMPLE = "lmsearch parser eval test.mrg.gz parsed.mrg"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", type=Use.READ, help="the right trees")
    add(
        "test",
        type=Use.READ,
        nargs="?",
        default="-",
        help="the trees to score (default: standard input)",
    )
    add_dialect(parser)
    add("--evalb", action="store_true", help="score with EVALB's habits, which inflate F1")
    add(
        "--parameters",
        type=Use.READ,
        metavar="PRM",
        help="EVALB's settings (default: COLLINS); implies --evalb",
    )
    add("--report", action="store_true", help="print EVALB's whole report; implies --evalb")


def run(options: argparse.Namespace) -> None:
    if not (options.evalb or options.parameters or options.report):
        emit(f"{evaluate(options.gold, options.test, dialect=options.dialect)}\n")
        return
    if options.dialect != "penn":
        raise InputError("EVALB's habits are for the penn dialect only")
    parameters = Parameters.load(options.parameters) if options.parameters else Parameters.collins()
    rows = score_files(options.gold, options.test, parameters)
    if left_out := sum(row.status != VALID for row in rows):
        cause = "differ or are blank or failed parses, and are left out"
        report("warning", f"{left_out} of {len(rows)} sentences {cause}")
    lines = report_lines(rows, parameters.cutoff) if options.report else [str(pooled(rows))]
    emit("".join(f"{line}\n" for line in lines))
