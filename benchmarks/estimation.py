"""Text to a 5-gram model, beside KenLM's `lmplz` and `build_binary`."""

import statistics
from collections.abc import Callable
from pathlib import Path

from measuring import LMSEARCH, Run, lines_of, parser_for, print_table, run, scratch


def ours(text: Path, output: Path, memory: str) -> Run:
    output.unlink(missing_ok=True)
    return run(*LMSEARCH, "estimate", text, "--order", 5, "--memory", memory, "-o", output)


def theirs(kenlm: Path, text: Path, output: Path, memory: str) -> Run:
    arpa = output.with_suffix(".arpa")
    for path in (arpa, output):
        path.unlink(missing_ok=True)
    runs = [run(kenlm / "lmplz", "-o", 5, "-S", memory, "--text", text, "--arpa", arpa)]
    if output != arpa:
        runs.append(run(kenlm / "build_binary", arpa, output))
    return Run(sum(r.seconds for r in runs), max(r.megabytes for r in runs), "")


def compare(rounds: int, *contestants: Callable[[], Run]) -> list[object]:
    runs = list(zip(*([work() for work in contestants] for _ in range(rounds)), strict=True))
    our_time, their_time = (statistics.median(r.seconds for r in some) for some in runs)
    peaks = (round(max(r.megabytes for r in some)) for some in runs)
    return [our_time, their_time, their_time / our_time, *peaks]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("text", type=Path, help="the training text")
    parser.add_argument("--kenlm", type=Path, required=True, help="the folder of KenLM's programs")
    options = parser.parse_args()
    with scratch() as folder:
        tenth = folder / "tenth.txt"
        tenth.write_text("\n".join(lines_of(options.text)[::10]) + "\n", encoding="utf-8")

        def row(work: str, text: Path, name: str, memory: str) -> list[object]:
            figures = compare(
                options.rounds,
                lambda: ours(text, folder / name, memory),
                lambda: theirs(options.kenlm, text, folder / name, memory),
            )
            return [work, memory, *figures]

        print_table(
            ["Work", "Memory", "Ours, s", "KenLM, s", "Ratio", "Our peak, MB", "KenLM's, MB"],
            [
                row("A tenth of the text to ARPA", tenth, "model.arpa", "300M"),
                row("Text to ARPA", options.text, "model.arpa", "300M"),
                row("Text to a probing binary", options.text, "model.lms", "1G"),
            ],
        )


if __name__ == "__main__":
    main()
