"""Each store's size and speed on one thread, beside KenLM's programs and Python package."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import kenlm
from measuring import lines_of, medians, parser_for, print_table, run, scratch, seconds_of

import lmsearch as ls

STORES: dict[str, tuple[dict[str, Any], list[str]]] = {
    "probing": ({"store": "probing"}, ["probing"]),
    "trie": ({"store": "trie"}, ["trie"]),
    "8-bit trie": ({"quantize": 8}, ["-q", "8", "-a", "255", "trie"]),
}
CONTEXTS = 10


def id_rates(lm: ls.LanguageModel, binary: Path, options: Any) -> dict[str, float]:
    """Millions of queries a second."""
    program, their_ids = options.kenlm / "kenlm_benchmark", binary.with_suffix(".ids")
    run("sh", "-c", '"$0" -v -m "$1" > "$2"', program, binary, their_ids, stdin=options.test)
    ids = lm.encode(lines_of(options.test))

    def theirs() -> float:
        report = run(program, "-q", "-t", 1, "-m", binary, stdin=their_ids).output
        return 1e-6 / float(
            re.findall(r"per query excluding load, CPU: \S+ Wall: (\S+)", report)[-1]
        )

    def ours() -> float:
        return 1e-6 * len(ids) / seconds_of(lambda: lm.score_ids(ids))

    return medians(options.rounds, {"ours": ours, "theirs": theirs})


def store_rows(folder: Path, options: Any) -> Iterator[list[object]]:
    arpa = folder / "model.arpa"
    ngrams = sum(summary.ngrams for summary in ls.estimate(options.train, 5, arpa))
    sentences = lines_of(options.test)
    for name, (choice, flags) in STORES.items():
        ours, theirs = folder / f"{name}.lms", folder / f"{name}.kenlm"
        ls.estimate(options.train, 5, ours, **choice)
        run(options.kenlm / "build_binary", *flags, arpa, theirs)
        opening = medians(options.rounds, {"": lambda p=ours: seconds_of(lambda: ls.load(p))})[""]
        for mmap in (True, False):
            lm = ls.load(ours, mmap=mmap)
            perplexity = 10 ** -lm.score_ids(lm.encode(sentences)).mean(dtype=float)
            rates = id_rates(lm, theirs, options)
            yield [
                name if mmap else f"{name}, `mmap=False`",
                *(path.stat().st_size / ngrams for path in (ours, theirs)),
                f"{perplexity:.4f}",
                1000 * opening if mmap else "",
                *(rates["ours"], rates["theirs"], rates["ours"] / rates["theirs"]),
            ]


def python_rows(folder: Path, options: Any) -> Iterator[list[object]]:
    lm, model = ls.load(folder / "probing.lms"), kenlm.Model(str(folder / "probing.kenlm"))
    sentences = lines_of(options.test)
    contexts = [sentence.split()[:3] for sentence in sentences[:: len(sentences) // CONTEXTS]]

    def their_distribution(context: list[str]) -> list[float]:
        state, following = kenlm.State(), kenlm.State()
        model.BeginSentenceWrite(state)
        for word in context:
            model.BaseScore(state, word, following)
            state, following = following, state
        return [model.BaseScore(state, word, following) for word in lm.vocabulary]

    works = {
        "`score_batch`, against a loop over `score`": (
            lambda: lm.score_batch(sentences),
            lambda: [model.score(sentence) for sentence in sentences],
        ),
        f"{len(contexts)} distributions, against loops over `BaseScore`": (
            lambda: [lm.distribution(context) for context in contexts],
            lambda: [their_distribution(context) for context in contexts],
        ),
    }
    for name, pair in works.items():
        timers = {str(n): lambda work=work: 1000 * seconds_of(work) for n, work in enumerate(pair)}
        ours, theirs = medians(options.rounds, timers).values()
        yield [name, ours, theirs, theirs / ours]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("train", type=Path, help="the training text")
    parser.add_argument("test", type=Path, help="the text to query")
    parser.add_argument("--kenlm", type=Path, required=True, help="the folder of KenLM's programs")
    options = parser.parse_args()
    with scratch() as folder:
        sizes = ["Bytes per n-gram", "KenLM's", "Perplexity", "Opens in, ms"]
        rates = ["Million queries a second", "KenLM's", "Ratio"]
        print_table(["Store", *sizes, *rates], store_rows(folder, options))
        print_table(["From Python", "Ours, ms", "KenLM, ms", "Ratio"], python_rows(folder, options))


if __name__ == "__main__":
    main()
