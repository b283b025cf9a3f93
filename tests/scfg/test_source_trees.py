"""Source trees in the decoder: constraints, features, and rules that match them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lmsearch as ls
from lmsearch.testing import brute_force
from lmsearch.trees import Distances, from_distances

SENTENCE, TREE = "le chat noir", "(NP (D le) (NB (N chat) (A noir)))"


@st.composite
def trees(draw):
    gaps = draw(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("A@")), max_size=4))
    size, distances, labels = len(gaps) + 1, [d for d, _ in gaps], [label for _, label in gaps]
    return from_distances(Distances(["a"] * size, ["T"] * size, distances, labels, ["@"] * size))


@pytest.fixture(scope="module")
def grammar(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "rules"
    path.write_text("[X] ||| a a ||| b\n[X] ||| [X] a [X] ||| [2] c [1]\n[X] ||| a [X] ||| [1] d\n")
    return ls.Grammar.load(path)


def rule_spans(step):
    own = [step.span] if step.label == "X" and step.span[1] - step.span[0] > 1 else []
    return own + [span for child in step.children for span in rule_spans(child)]


@given(tree=trees())
def test_constraints_equal_filtering_and_counting(grammar, tiny_lm, tree):
    spans = {bracket[1:] for bracket in tree.brackets}
    expected = []
    for derivation in brute_force(grammar.parse(tree.words), tiny_lm, {}):
        used = rule_spans(derivation.tree)
        crossing = sum(any(a < i < b < j or i < a < j < b for a, b in spans) for i, j in used)
        expected.append((derivation.text, sum(span in spans for span in used), crossing))
    for constraint in ("soft", "hard"):
        forest = grammar.parse(tree.words, tree=tree, constraint=constraint)
        found = [
            (d.text, d.features.get("TreeMatch", 0), d.features.get("TreeCross", 0))
            for d in brute_force(forest, tiny_lm, {})
        ]
        assert sorted(found) == sorted(
            row for row in expected if constraint == "soft" or not row[2]
        )
        assert found


def texts(forest, lm):
    return {derivation.text for derivation in brute_force(forest, lm, {})}


def test_tree_to_string_rules(samples, tiny_lm):
    path = samples / "tree-to-string.rules"
    strict = ls.Grammar.load(path, pass_through=False).parse(SENTENCE, tree=TREE)
    assert texts(strict, tiny_lm) == {"the dark cat"}
    forest = ls.Grammar.load(path).parse(SENTENCE, tree=f"( {TREE})")
    assert forest.count_derivations() == 2 * 2 * 2 * 2 + 2
    best = ls.decode(forest, tiny_lm, {"LanguageModel": 1, "PassThrough_Lexical": -9}).best
    assert best.text == "the black cat"
    assert best.features["PassThrough:NP"] == best.features["PassThrough_Abstract"] == 1


def test_every_tree_has_a_translation(samples, tiny_lm):
    tree = "(S (X f-LRB-x-RRB-) " * 900 + "(N chat)" + ")" * 900
    forest = ls.Grammar.load(samples / "tree-to-string.rules").parse(
        "f(x) " * 900 + "chat", tree=tree
    )
    assert ls.decode(forest, tiny_lm, {"LanguageModel": 1}).best.text == "f(x) " * 900 + "cat"


def test_a_rule_that_keeps_the_order_replaces_its_pass_through(write):
    grammar = ls.Grammar.load(write("(NB [N] [A]) ||| [1] [2] ||| F=1\n"))
    assert grammar.parse("a b", tree="(NB (N a) (A b))").count_derivations() == 1


@pytest.mark.parametrize(
    "rule", ["(N a", "(N a) ||| [1]", "(S [N]) ||| a", "(N a) ||| b ||| F=x", "(N) ||| b"]
)
def test_a_malformed_tree_rule_names_its_line(write, rule):
    with pytest.raises(ls.FormatError, match="line 2"):
        ls.Grammar.load(write(f"(N a) ||| b\n{rule}\n"))


def test_moses_source_labels_must_be_in_the_tree(samples, tiny_lm):
    grammar = ls.Grammar.load(samples / "moses-syntax.rules", format="moses")
    assert texts(grammar.parse(SENTENCE, tree=TREE), tiny_lm) == {"the black cat", "the cat black"}
    other = "(NP (D le) (NB (N chat) (N noir)))"
    assert texts(grammar.parse(SENTENCE, tree=other), tiny_lm) == {"the cat dark"}
    with pytest.raises(ls.InputError, match="needs a tree"):
        grammar.parse(SENTENCE)


def test_a_tree_of_other_words_names_the_first_difference(grammar):
    with pytest.raises(ls.InputError, match="word 2 is 'chat' in the tree but 'chien'"):
        grammar.parse("le chien noir", tree=TREE)


def test_a_file_of_trees(command, samples, write):
    options = ["--lm", samples / "tiny.arpa", "--weights", samples / "cdec.weights"]
    options += ["--grammar", samples / "cdec.rules", "--trees"]
    trees = write(f"{TREE}\n\n(NP (NB (D le) (N chat))\n (A noir))\n")
    done = command("decode", *options, trees, stdin=f"{SENTENCE}\n\n{SENTENCE}\n")
    assert done.stdout == "the black cat\n\nthe cat black\n"
    done = command("decode", *options, trees, stdin=f"{SENTENCE}\nle chat\n", status=1)
    assert (
        "line 3: word 3 is 'noir' in the tree but missing in standard input, line 2" in done.stderr
    )


def test_function_tags_stay_where_a_rule_has_them(write, tiny_lm):
    grammar = ls.Grammar.load(write("(S [NP-SBJ] [VP]) ||| [2] [1]\n"))
    forest = grammar.parse("a b", tree="(S-1 (NP-SBJ (N a)) (VP-PRD (V b)))")
    assert texts(forest, tiny_lm) == {"a b", "b a"}


def test_more_tree_rules_leave_the_first_grammar_alone(write, tiny_lm):
    base = ls.Grammar.load(write("(N a) ||| b\n"), pass_through=False)
    more = base.with_rules(write("(N a) ||| c\n"))
    assert [texts(g.parse("a", tree="(N a)"), tiny_lm) for g in (more, base)] == [{"b", "c"}, {"b"}]


@pytest.mark.parametrize("dialect", ["joshua", "moses"])
def test_tree_rules_under_another_dialect_are_named(samples, dialect):
    with pytest.raises(ls.FormatError, match="--format cdec"):
        ls.Grammar.load(samples / "tree-to-string.rules", format=dialect)
