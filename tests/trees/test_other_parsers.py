"""Scoring the output of other parsers: their wrappers, and their failed parses."""

import pytest

import lmsearch as ls
from lmsearch import Tree
from lmsearch.trees import BracketScore, evaluate

SENTENCE = "(S (NP (N a)) (V b) (. .))"
FAILURES = ["(())", "(ROOT)", "()", "(S1 ())", "( (S (NP) (VP)))"]


def counts(gold, test):
    score = evaluate(map(Tree.parse, gold), map(Tree.parse, test))
    return score.matched, score.gold, score.test


@pytest.mark.parametrize("gold", ["{}", "(ROOT {})", "( {})", "(S1 {})", "(VROOT {})"])
@pytest.mark.parametrize("test", ["{}", "(TOP {})", "(S1 {})", "(VROOT {})", "(Start {})"])
def test_no_wrapper_is_a_constituent(gold, test):
    assert counts([gold.format(SENTENCE)], [test.format(SENTENCE)]) == (2, 2, 2)


@pytest.mark.parametrize("label", ["FRAG", "S1"])
def test_a_root_counts_if_any_gold_tree_has_such_a_phrase(label):
    later = f"(S ({label} (N c)) (V d))"
    assert counts([SENTENCE, later], [f"({label} {SENTENCE})", later]) == (4, 4, 5)


def test_only_the_root_can_be_a_wrapper():
    assert counts([SENTENCE], [f"(S1 (S1 {SENTENCE}))"]) == (2, 2, 3)


def test_a_root_counts_under_an_equal_label():
    assert counts(["(ADVP (R up))"], ["(PRT (R up))"]) == (1, 1, 1)
    assert counts(["(PRT (R up))"], ["(ADVP (R up))"]) == (1, 1, 1)


@pytest.mark.parametrize("failure", [*FAILURES, "(ROOT\n  ())"])
def test_a_failed_parse_misses_everything(write, failure):
    gold, test = write(f"{SENTENCE}\n" * 3), write(f"{SENTENCE}\n{failure}\n{SENTENCE}", "test")
    with pytest.warns(ls.DataWarning, match="1 of 3 parses failed.*test, line 2"):
        score = evaluate(gold, test)
    assert score == BracketScore(3, exact=2, matched=4, gold=6, test=4, words=6, correct_tags=4)


def test_none_is_a_failed_parse_and_never_exact():
    with pytest.warns(ls.DataWarning, match="test tree 1"):
        assert evaluate([Tree.parse("(ROOT (N a))")], [None]) == BracketScore(1, words=1)


@pytest.mark.parametrize("answer", ["", "(())", "( (-NONE- *))"])
def test_an_empty_sentence_needs_no_parse(write, answer):
    gold, test = write(f"( (-NONE- *))\n{SENTENCE}"), write(f"{answer}\n{SENTENCE}", "test")
    assert evaluate(gold, test) == BracketScore(1, 1, 2, 2, 2, 2, 2)


def test_a_failed_parse_too_many_is_out_of_step(write):
    with pytest.raises(ls.InputError, match="test, line 2: the gold trees end"):
        evaluate(write(SENTENCE), write(f"{SENTENCE}\n(())", "test"))


@pytest.mark.parametrize("flags", [[], ["--evalb"]])
def test_the_command_warns_of_failed_parses(write, command, flags):
    gold = write(f"{SENTENCE}\n" * (len(FAILURES) + 1))
    done = command("parser", "eval", gold, *flags, stdin="\n".join([SENTENCE, *FAILURES]))
    assert ("Recall 100.00" if flags else "Recall 16.67") in done.stdout.splitlines()
    assert "5 of 6" in done.stderr


def test_evalb_counts_a_failed_parse_as_skipped(write, command):
    gold = write(f"{SENTENCE}\n" * 2)
    done = command("parser", "eval", gold, "--report", stdin=f"(())\n{SENTENCE}\n")
    assert "Number of Skip  sentence  =      1" in done.stdout.splitlines()


@pytest.mark.parametrize("flags", [[], ["--evalb"]])
@pytest.mark.parametrize(
    ("gold", "test"),
    [
        ("(())", "(())"),
        (SENTENCE, "(S () (N a))"),
        (SENTENCE, "(S (N a) (VP))"),
        (SENTENCE, "(N ice cream)"),
    ],
)
def test_other_empty_nodes_are_still_errors(write, command, flags, gold, test):
    done = command("parser", "eval", write(gold), *flags, stdin=test, status=1)
    assert "line 1: expected (TAG word)" in done.stderr
