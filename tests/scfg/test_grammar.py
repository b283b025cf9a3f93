"""Grammar files, and chart parsing against a plain top-down enumeration."""

from collections import Counter
from functools import cache
from itertools import pairwise, product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import lmsearch as ls
from lmsearch.testing import brute_force

LABELS = ["X", "Y", "Z"]


def translations(forest, lm):
    """Each derivation's text and edge features."""
    computed = {"LanguageModel", "LanguageModel_OOV", "WordPenalty"}
    return Counter(
        (d.text, frozenset(item for item in d.features.items() if item[0] not in computed))
        for d in brute_force(forest, lm, {})
    )


def is_unary(source):
    return len(source) == 1 and source[0].isupper()


@st.composite
def rules(draw):
    """(label, source, target): labels are upper case, and a target's numbers are its gaps."""
    label = draw(st.sampled_from([*LABELS, "S"]))
    source = draw(st.lists(st.sampled_from(["a", "b", "X", "X", *LABELS]), min_size=1, max_size=3))
    if is_unary(source) and source[0] <= label != "S":
        source.append("a")  # Unary rules go only one way, so they form no cycle.
    gaps = range(sum(symbol.isupper() for symbol in source))
    words = draw(st.lists(st.sampled_from("uv"), max_size=2))
    return label, tuple(source), tuple(draw(st.permutations([*gaps, *words])))


def enumerate_translations(rules, words, max_span, glue, pass_through):
    @cache
    def derive(label, start, end):
        found = []
        if pass_through and label == "X" and end - start == 1:
            found.append(((words[start],), Counter(PassThrough=1)))
        usable = [
            (source, target, Counter({f"R{number}": 1}))
            for number, (head, source, target) in enumerate(rules)
            if head == label and (end - start <= max_span or is_unary(source))
        ]
        if glue and label == "S" and start == 0:
            usable += [(("X",), (0,), Counter()), (("S", "X"), (0, 1), Counter(Glue=1))]
        for source, target, features in usable:
            for parts in match(source, start, end):
                pieces = [parts[i][0] if isinstance(i, int) else (i,) for i in target]
                found.append((sum(pieces, ()), sum((part[1] for part in parts), features)))
        return found

    def match(source, start, end):
        if not source:
            return [()] if start == end else []
        if source[0].islower():
            return match(source[1:], start + 1, end) if words[start:end][:1] == source[:1] else []
        return [
            (first, *rest)
            for middle in range(start + 1, end - len(source) + 2)
            if (rests := match(source[1:], middle, end))
            for first, rest in product(derive(source[0], start, middle), rests)
        ]

    return Counter((" ".join(w), frozenset(f.items())) for w, f in derive("S", 0, len(words)))


@pytest.mark.filterwarnings("ignore:.*has no rules")
@settings(max_examples=300)
@given(
    st.lists(rules(), max_size=7),
    st.lists(st.sampled_from("ab"), min_size=1, max_size=4).map(tuple),
    st.integers(1, 4),
    st.sampled_from([True, True, False]),
    st.sampled_from([True, True, False]),
)
def test_parsing_finds_every_derivation_once(
    tmp_path_factory, toy_lm, rules, words, max_span, glue, pass_through
):
    path = tmp_path_factory.getbasetemp() / "random.scfg"
    with path.open("w") as file:
        for number, (label, source, target) in enumerate(rules):
            left = " ".join(f"[{s}]" if s.isupper() else s for s in source)
            right = " ".join(f"[{t + 1}]" if isinstance(t, int) else t for t in target)
            print(f"[{label}] ||| {left} ||| {right} ||| R{number}=1", file=file)
    forest = ls.Grammar.load(path, glue=glue, pass_through=pass_through).parse(words, max_span)
    assume(forest.count_derivations() < 2000)
    expected = enumerate_translations(rules, words, max_span, glue, pass_through)
    assert translations(forest, toy_lm) == expected


def test_the_syntax_of_a_rule(write, toy_lm):
    path = write(
        "\ufeff# A comment\r\n\r\n"
        "[S]\t|||  [N,1] no [V] ||| [2] [of] [N,1] ||| 0.5 Count=2;1.5 ||| 1-1 ||| (tree)\r\n"
        "  [N] ||| a ||| b\r\n"
        "[V] ||| c |||  ||| Count=-.25e1"
    )
    with pytest.warns(ls.DataWarning, match="line 3: what follows the features is ignored"):
        forest = ls.Grammar.load(path, glue=False).parse("a no c")
    features = {"PhraseModel_0": 0.5, "Count": -0.5, "PhraseModel_2": 1.5}
    assert translations(forest, toy_lm) == {("[of] b", frozenset(features.items())): 1}
    assert [(cell.label, cell.span) for cell in forest.cells] == [
        ("N", (0, 1)),
        ("V", (2, 3)),
        ("S", (0, 3)),
    ]


def test_a_rule_may_move_the_goal(write, toy_lm):
    grammar = ls.Grammar.load(write("[S] ||| [S,1] x ||| the [1] ||| F=9"))
    best = ls.decode(grammar.parse("man x"), toy_lm, {"F": 1, "LanguageModel": 1}).best
    assert best.text == "the man"
    assert best.score == pytest.approx(9 + toy_lm.score("the man"))


def test_other_goal_and_default_labels(write, toy_lm):
    grammar = ls.Grammar.load(write("[W] ||| a ||| b"), goal="TOP", default_label="W")
    assert {text for text, _ in translations(grammar.parse("a c"), toy_lm)} == {"a c", "b c"}


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("X ||| a ||| b", "expected a rule"),
        ("[X] a ||| b", "expected a rule"),
        ("[X] ||| a", "no target side"),
        ("[X] ||| ||| b", "source side is empty"),
        ("[X,1] ||| a ||| b", "the label 'X,1'"),
        ("[X] ||| [X,2] a ||| [1]", "count up from 1"),
        ("[X] ||| [X,1] a ||| b", "gap 1 is missing"),
        ("[X] ||| [X,1] a ||| [1] [1]", "twice"),
        ("[X] ||| [X,1] a ||| [2]", "no gap for"),
        ("[X] ||| [X,1] a ||| [Y,1]", "labelled 'X'"),
        ("[X] ||| a ||| b ||| F=nan", "'F=nan' has no finite number"),
        ("[X] ||| a ||| b ||| F", "'F' has no finite number"),
        ("[Y] ||| [X] ||| [1]", "cycle: . -> . -> ."),
        ("[X] ||| [X] ||| [1] b", "cycle: X -> X"),
        ("[X] ||| [S] ||| [1]", "cycle"),
    ],
)
def test_a_malformed_rule(write, rule, cause):
    with pytest.raises(ls.FormatError, match=f"line 2: .*{cause}"):
        ls.Grammar.load(write(f"[X] ||| [Y] ||| [1]\n{rule}\n"))


def test_any_token_is_a_word_through_decoding_and_a_saved_forest(toy, toy_lm, tmp_path):
    sentence = "[note] [1] ||| [X,1] <s> </s> <unk>"
    forest = ls.Grammar.load(toy / "toy.scfg").parse(sentence)
    forest.save(tmp_path / "forest")
    for version in (forest, ls.Forest.load(tmp_path / "forest")):
        best = ls.decode(version, toy_lm, {"LanguageModel": 1}).best
        assert (best.text, best.features["LanguageModel_OOV"]) == (sentence, 7)


def test_empty_unparsable_and_overlong_sentences(toy, toy_lm):
    grammar = ls.Grammar.load(toy / "toy.scfg", pass_through=False)
    empty = ls.decode(grammar.parse(" "), toy_lm, {"LanguageModel": 1}).best
    assert (empty.text, empty.score) == ("", pytest.approx(toy_lm.score("")))
    nothing = ls.decode(grammar.parse("qq"), toy_lm, {})
    assert (nothing.best, nothing.kbest(5)) == (None, [])
    assert grammar.parse("chat " * 1000, max_span=None).count_derivations() == 2.0**1000
    with pytest.raises(ls.LimitError, match="1,001 words"):
        grammar.parse("chat " * 1001)


@pytest.mark.memory_cap
@pytest.mark.parametrize(
    "rules",
    [
        'ls.Grammar.from_rules("[X] ||| a ||| b")',
        'Extractor(*(f"{toy}/toy.train.{{end}}" for end in ("fr", "en", "align")))',
    ],
)
def test_a_huge_sentence_is_refused_without_being_split(capped, toy, rules):
    code = f"""
        from lmsearch.training import Extractor
        try:
            {rules.format(toy=toy)}.parse("ab " * 17_000_000)
        except ls.LimitError as error:
            print(error)
    """
    assert "more than 10,000 words" in capped(code, 400)


def test_the_error_for_a_long_cycle_is_short():
    labels = [f"L{number}" * 100 for number in range(1000)]
    rules = [f"[{one}] ||| [{other}] ||| [1]" for one, other in pairwise([*labels, labels[0]])]
    with pytest.raises(ls.FormatError, match=r"line 1000: .* -> 994 more -> ") as caught:
        ls.Grammar.from_rules(rules)
    assert len(str(caught.value)) < 400


def test_each_arc_of_a_fan_is_passed_through_once():
    arcs = [(0, node, word) for node in range(1, 300) for word in "ab"]
    lattice = ls.Lattice([*arcs, *((node, 300, "c") for node in range(1, 300))], 0, 300)
    assert ls.Grammar.from_rules("[X] ||| a ||| d").parse(lattice).count_derivations() == 3 * 299
