"""Small random bitexts, and their files."""

import re
from typing import NamedTuple

from hypothesis import strategies as st

from lmsearch.training import Limits
from lmsearch.trees import Tree

limits = st.builds(
    Limits,
    max_span=st.sampled_from([2, 4, 6, 15]),
    max_symbols=st.integers(1, 7),
    max_gaps=st.integers(0, 3),
    samples=st.just(10**6),
)


def sentences(words="abc"):
    return st.lists(st.sampled_from(words), min_size=1, max_size=7).map(tuple)


@st.composite
def pairs(draw, source_words="abc", target_words="xyz"):
    """Mostly near the diagonal, or hardly any span would be a phrase."""
    source, target = draw(sentences(source_words)), draw(sentences(target_words))
    links = {(0, 0)} if draw(st.booleans()) else {(len(source) - 1, len(target) - 1)}
    for position in range(len(source)):
        for shift in draw(st.sampled_from([[0], [0], [0], [], [1], [-1], [0, 1], [3]])):
            links.add((position, (position * len(target) // len(source) + shift) % len(target)))
    return source, target, sorted(links)


@st.composite
def bitexts(draw, **words):
    """Pairs come again, with the same links or some of them, so that counts are above 1."""
    some = draw(st.lists(pairs(**words), min_size=1, max_size=4))
    again = draw(st.lists(st.tuples(st.sampled_from(some), st.integers(0, 1)), max_size=3))
    return some + [(source, target, links[cut:]) for (source, target, links), cut in again]


def save(bitext, folder):
    paths = [folder / name for name in ("source", "target", "links")]
    rows = [(s, t, [f"{a}-{b}" for a, b in links]) for s, t, links in bitext]
    for path, lines in zip(paths, zip(*rows, strict=True), strict=True):
        path.write_text("".join(" ".join(line) + "\n" for line in lines), "utf-8")
    return paths


def read_rules(lines):
    """(source, target) -> (features, alignment). A fragment stays text."""
    rules = {}
    for line in lines:
        fields = [field.split() for field in line.split("|||")]
        source, target, features, *links = fields[line.startswith("[X]") :]
        key = side(source) if line.startswith("[X]") else " ".join(source), side(target)
        assert key not in rules
        rules[key] = (
            {name: float(value) for name, value in (feature.split("=") for feature in features)},
            tuple(tuple(map(int, link.split("-"))) for field in links for link in field),
        )
    return rules


def side(tokens):
    return tuple(int(t[-2]) - 1 if re.fullmatch(r"\[(X,)?\d\]", t) else t for t in tokens)


class SplittingParser(NamedTuple):
    """Stands in for a trained parser. Its trees have unary chains and flat nodes."""

    salt: int = 0

    def parse_batch(self, sentences):
        return [self.parse(words) if words else None for words in sentences]

    def parse(self, words):
        brackets, spans = [("ROOT", 0, len(words))], [(0, len(words))]
        for start, stop in spans:
            code = self.salt + sum(map(ord, words[start] + words[stop - 1]))
            brackets += [("AB"[code % 2], start, stop)] * (code % 5 != 0)
            if stop - start > 1 and code % 7:
                middle = start + 1 + code % (stop - start - 1)
                spans += [(start, middle), (middle, stop)]
        return Tree(words, ["TU"[ord(word[0]) % 2] for word in words], brackets)
