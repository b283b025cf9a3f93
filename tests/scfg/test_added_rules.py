"""`with_rules`, against loading all the files at once."""

import pickle
from collections import Counter
from random import Random

import pytest
from pytest import approx

import lmsearch as ls
from lmsearch.testing import brute_force

SENTENCES = "a b c", "c a a", "b z"
TREE = "(S (X (A a) (B b)) (C c))"
TARGET_WORDS = "the", "cat", "black", "dark"
WEIGHTS = {
    "cdec": {"LanguageModel": 1, "PhraseModel_0": -1, "Glue": -0.3, "PassThrough": -2},
    "joshua": {"lm_0": 1, "tm_pt_0": 1, "tm_glue_0": -0.3, "OOVPenalty": 0.02},
    "moses": {"LM0": 0.4, "TranslationModel0": 1, "UnknownWordPenalty0": 0.02},
}
dialects = pytest.mark.parametrize("dialect", WEIGHTS)


def random_rule(random, dialect, labels):
    """Its source side has a word or two gaps, so no cycle can arise."""
    shape = random.choice(["w", "w", "w", "ww", "wg", "gw", "gg"])
    source = [random.choice("abc" if kind == "w" else labels) for kind in shape]
    gaps = [place for place, kind in enumerate(shape) if kind == "g"]
    target = random.sample([*gaps, random.choice(TARGET_WORDS)], len(gaps) + 1)
    label, value = random.choice(labels), f"{random.uniform(0.1, 1):.4f}"

    def gap(place):
        if dialect == "moses":
            return f"[X][{source[place]}]"
        return f"[{source[place]},{gaps.index(place) + 1}]"

    left = " ".join(gap(place) if place in gaps else word for place, word in enumerate(source))
    right = " ".join(gap(item) if item in gaps else item for item in target)
    if dialect != "moses":
        return f"[{label}] ||| {left} ||| {right} ||| {value}\n"
    links = " ".join(f"{place}-{target.index(place)}" for place in gaps)
    return f"{left} [X] ||| {right} [{label}] ||| {value} ||| {links}\n"


def random_files(write, seed, dialect):
    """Three files. The later ones can bring new labels."""
    random = Random(seed)
    label_sets = ["X", "XY", "XYZ"] if seed % 2 else [random.choice(["X", "XY"])] * 3
    return [
        write("".join(random_rule(random, dialect, labels) for _ in range(4)), f"rules{number}")
        for number, labels in enumerate(label_sets)
    ]


def contents(forest, lm):
    return Counter(
        (d.tree, frozenset((name, round(value, 4)) for name, value in d.features.items()))
        for d in brute_force(forest, lm, {})
    )


def all_contents(grammar, lm):
    forests = [grammar.parse(sentence) for sentence in SENTENCES]
    forests += [grammar.parse("a b c", tree=TREE, constraint=c) for c in ("hard", "soft")]
    forests += [grammar.parse(ls.Lattice([(0, 1, "a"), (0, 1, "b"), (1, 2, "c")], 0, 2))]
    return len(grammar), [contents(forest, lm) for forest in forests]


@dialects
@pytest.mark.parametrize("seed", range(8))
def test_added_rules_equal_all_the_files_at_once(dialect, seed, samples, write, tiny_lm):
    paths, options = random_files(write, seed, dialect), {"format": dialect}
    if seed % 4 > 1 and dialect != "cdec":
        options["glue"] = samples / f"{dialect}.glue"
    base = ls.Grammar.load(paths[0], **options)
    once = base.with_rules(paths[1])
    twice, sibling = once.with_rules(paths[2]), base.with_rules(paths[2])
    copied = pickle.loads(pickle.dumps(once)).with_rules(paths[2])
    cases = {(0,): [base], (0, 1): [once], (0, 2): [sibling], (0, 1, 2): [twice, copied]}
    for numbers, grammars in cases.items():
        expected = all_contents(ls.Grammar.load([paths[n] for n in numbers], **options), tiny_lm)
        for grammar in grammars:
            assert all_contents(grammar, tiny_lm) == expected, numbers


@dialects
@pytest.mark.parametrize("make", [ls.LeftToRight, ls.CoarseToFine, ls.Incremental])
def test_searches_share_the_first_grammars_estimates(dialect, make, write, tiny_lm):
    paths, weights = random_files(write, 0, dialect), WEIGHTS[dialect]
    base = ls.Grammar.load(paths[0], format=dialect)
    for more in [], paths[1:2], paths[2:], paths[1:], []:
        grammars = base.with_rules(more), ls.Grammar.load([paths[0], *more], format=dialect)
        found, expected = (
            ls.decode(grammar.parse("a b c a b c a b c a"), tiny_lm, weights, make(200)).best
            for grammar in grammars
        )
        assert found.score == approx(expected.score)


@pytest.mark.parametrize("make", [ls.LeftToRight, ls.CoarseToFine])
@pytest.mark.parametrize(("value", "text"), [(1, "the dark"), (-99, "the cat")])
def test_added_rules_compete_among_many_labels(make, value, text, write, tiny_lm):
    rules = [f"[L{n}] ||| a ||| cat ||| F={-n}\n[S] ||| [L{n}] b ||| the [1]\n" for n in range(50)]
    base = ls.Grammar.load(write("".join(rules), "base"), glue=False, pass_through=False)
    more = base.with_rules(write(f"[L49] ||| a ||| dark ||| F={value}\n"))
    best = ls.decode(more.parse("a b"), tiny_lm, {"LanguageModel": 0.01, "F": 1}, make(2)).best
    assert best.text == text


def test_unary_rules_chain_and_cycle_across_the_files(write, tiny_lm):
    first = write("[A] ||| a ||| cat\n[C] ||| [B] ||| black [1]\n", "first")
    options = {"glue": False, "pass_through": False}
    base = ls.Grammar.load(first, **options)
    more = base.with_rules(write("[B] ||| [A] ||| dark [1]\n[S] ||| [C] ||| the [1]\n"))
    assert [d.text for d in brute_force(more.parse("a"), tiny_lm, {})] == ["the black dark cat"]
    for grammar, rule in (base, "[B] ||| [C] ||| [1]\n"), (more, "[A] ||| [S] ||| [1]\n"):
        with pytest.raises(ls.FormatError, match="cycle"):
            grammar.with_rules(write(rule))
    assert more.with_rules([]).parse("a").count_derivations() == 1


def test_tree_rules_twice_over(write, tiny_lm):
    texts = [
        "(A a) ||| the ||| F=1\n(X [A] [B]) ||| [2] [1] ||| F=2\n",
        "(A a) ||| cat ||| F=3\n(S (X [A] (B b)) [C]) ||| [2] black [1] ||| F=4\n",
        "(A a) ||| dark ||| F=5\n(X [A] [B]) ||| [1] [2] ||| F=6\n",
    ]
    paths = [write(text, f"rules{number}") for number, text in enumerate(texts)]
    grammars = [ls.Grammar.load(paths[0])]
    for path in paths[1:]:
        grammars.append(grammars[-1].with_rules(path))
    for count, grammar in enumerate(grammars, 1):
        whole = ls.Grammar.load(paths[:count])
        found, expected = (contents(g.parse("a b c", tree=TREE), tiny_lm) for g in (grammar, whole))
        assert (len(grammar), found) == (2 * count, expected)


@pytest.mark.memory_cap
@pytest.mark.parametrize("rule", ["[X] ||| w{0} ||| v{0} ||| F=1\n", "(X w{0}) ||| v{0}\n"])
def test_the_loaded_rules_are_not_copied(capped, write, rule):
    base = ls.Grammar.load(write("".join(map(rule.format, range(10_000))), "base"))
    code = "print(*{len(g) for g in [base.with_rules(path) for _ in range(300)]})"
    assert capped(code, 60, base=base, path=write(rule.format("new"))) == "10001"
