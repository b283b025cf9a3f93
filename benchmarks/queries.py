"""Each store's size and speed on one thread, beside KenLM's programs and Python package."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import kenlm
from measuring import lines_of, medians, parser_for, print_table, run, scratch, seconds_of
from pruning import ngrams_in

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


def string_times(lm: ls.LanguageModel, binary: Path, options: Any) -> list[float]:
    """Milliseconds for `score_batch`, and for a loop over KenLM's `score`."""
    model, sentences = kenlm.Model(str(binary)), lines_of(options.test)
    return times(
        options,
        lambda: lm.score_batch(sentences),
        lambda: [model.score(sentence) for sentence in sentences],
    )


def times(options: Any, *works: Callable[[], object]) -> list[float]:
    timers = {work: lambda work=work: 1000 * seconds_of(work) for work in works}
    return list(medians(options.rounds, timers).values())


def build(folder: Path, options: Any) -> int:
    """Makes the models that the folder lacks, and returns how many n-grams each has."""
    arpa = folder / "model.arpa"
    if not arpa.exists():
        ls.estimate(options.train, 5, arpa)
    for name, (choice, flags) in STORES.items():
        if not (ours := folder / f"{name}.lms").exists():
            ls.estimate(options.train, 5, ours, **choice)
        if not (theirs := folder / f"{name}.kenlm").exists():
            run(options.kenlm / "build_binary", *flags, arpa, theirs)
    return ngrams_in(arpa)


def store_rows(folder: Path, ngrams: int, options: Any) -> Iterator[list[object]]:
    for name in STORES:
        ours, theirs = folder / f"{name}.lms", folder / f"{name}.kenlm"
        for title, path, mmap in [
            (name, ours, True),
            (f"{name}, `mmap=False`", ours, False),
            (f"KenLM's {name}", theirs, True),
        ]:
            lm = ls.load(path, mmap=mmap)
            perplexity = 10 ** -lm.score_ids(lm.encode(lines_of(options.test))).mean(dtype=float)
            opening = times(options, partial(ls.load, path))[0] if mmap else ""
            rates = id_rates(lm, theirs, options)
            batch, loop = string_times(lm, theirs, options)
            yield [
                *(title, path.stat().st_size / ngrams, f"{perplexity:.4f}", opening),
                *(rates["ours"], rates["theirs"], rates["ours"] / rates["theirs"], loop / batch),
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

    ours, theirs = times(
        options,
        lambda: [lm.distribution(context) for context in contexts],
        lambda: [their_distribution(context) for context in contexts],
    )
    name = f"{len(contexts)} distributions, against loops over `BaseScore`"
    yield [name, ours, theirs, theirs / ours]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("train", type=Path, help="the training text")
    parser.add_argument("test", type=Path, help="the text to query")
    parser.add_argument("--kenlm", type=Path, required=True, help="the folder of KenLM's programs")
    parser.add_argument("--models", type=Path, help="a folder that keeps the models between runs")
    options = parser.parse_args()
    with scratch() as temporary:
        folder = options.models or temporary
        ngrams = build(folder, options)
        sizes = ["Bytes per n-gram", "Perplexity", "Opens in, ms"]
        rates = ["Million ids a second", "KenLM's", "Ratio", "Ratio on strings"]
        print_table(["File", *sizes, *rates], store_rows(folder, ngrams, options))
        print_table(["From Python", "Ours, ms", "KenLM, ms", "Ratio"], python_rows(folder, options))


if __name__ == "__main__":
    main()
