"""Text to a 5-gram model, beside KenLM's `lmplz` and `build_binary`."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measuring import LMSEARCH, lines_of, parser_for, print_table, scratch, take_turns

MEMORY = "300M"
SECONDS_PER_SAMPLE = 0.01


class Cost(NamedTuple):
    seconds: float
    private: int  # The peak, in megabytes.
    resident: int  # Likewise, with the pages of mapped files, which the system can take back.


def cost_of(output: Path, *commands: Sequence[object]) -> Cost:
    """Only Linux tells private memory apart, and only at the moment of asking."""
    output.unlink(missing_ok=True)
    started, peaks = time.perf_counter(), {"RssAnon": 0, "VmHWM": 0}
    for command in commands:
        with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text()
                for name, kilobytes in re.findall(r"(RssAnon|VmHWM):\s*(\d+)", status):
                    peaks[name] = max(peaks[name], int(kilobytes) >> 10)
                time.sleep(SECONDS_PER_SAMPLE)
        if process.returncode:
            sys.exit(f"this failed: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - started, *peaks.values())


def compare(rounds: int, ours: Callable[[], Cost], theirs: Callable[[], Cost]) -> list[object]:
    costs = take_turns(rounds, {"ours": ours, "theirs": theirs}).values()
    our_time, their_time = (statistics.median(cost.seconds for cost in some) for some in costs)
    peaks = (
        f"{max(cost.private for cost in some)} ({max(cost.resident for cost in some)})"
        for some in costs
    )
    return [our_time, their_time, their_time / our_time, *peaks]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("text", type=Path, help="the training text")
    parser.add_argument("--kenlm", type=Path, required=True, help="the folder of KenLM's programs")
    options = parser.parse_args()
    with scratch() as folder:
        tenth = folder / "tenth.txt"
        tenth.write_text("\n".join(lines_of(options.text)[::10]) + "\n", encoding="utf-8")

        arpa, binary = folder / "model.arpa", folder / "model.lms"
        build = (options.kenlm / "build_binary", arpa, binary)

        def estimate(text: Path) -> Sequence[object]:
            return *LMSEARCH, "estimate", text, "--order", 5, "--memory", MEMORY, "-o"

        def lmplz(text: Path) -> Sequence[object]:
            return options.kenlm / "lmplz", "-o", 5, "-S", MEMORY, "--text", text, "--arpa", arpa

        def row(work: str, output: Path, ours: Sequence[object], *theirs: Sequence[object]) -> list:
            pair = partial(cost_of, output, [*ours, output]), partial(cost_of, output, *theirs)
            return [work, *compare(options.rounds, *pair)]

        text, convert = options.text, (*LMSEARCH, "convert", "--memory", MEMORY, arpa)
        print_table(
            ["Work", "Ours, s", "KenLM, s", "Ratio", "Our private (resident) MB", "KenLM's"],
            [
                row("A tenth of the text to ARPA", arpa, estimate(tenth), lmplz(tenth)),
                row("Text to ARPA", arpa, estimate(text), lmplz(text)),
                row("ARPA to a probing binary", binary, convert, build),
                row("Text to a probing binary", binary, estimate(text), lmplz(text), build),
            ],
        )


if __name__ == "__main__":
    main()
