"""Parsing ahead changes when trees are made, and nothing else."""

import pytest

import lmsearch as ls
from lmsearch.cli.translating.parsing_ahead import PARSED_AHEAD, with_parses
from lmsearch.cli.translating.sources import Job
from lmsearch.trees import Tree


class Parser:
    def __init__(self):
        self.batches = []

    def parse_batch(self, sentences):
        self.batches.append(batch := list(sentences))
        return [Tree.parse(f"(S (W {words[0]}))") if words else None for words in batch]


def parsed_by(jobs, parser):
    return with_parses(jobs, ls.Translator(ls.Grammar.from_rules([]), None, {}, parser=parser))


def job(text, is_next_ready=True, **fields):
    return Job("0", "here", text, is_next_ready=is_next_ready, **fields)


def test_lines_that_have_arrived_are_parsed_together():
    parser, words = Parser(), [f"w{number}" for number in range(PARSED_AHEAD + 2)]
    jobs = [job(word, word != words[-1]) for word in words]
    assert [done.tree.words for done in parsed_by(jobs, parser)] == [(word,) for word in words]
    assert list(map(len, parser.batches)) == [PARSED_AHEAD, 2]


def test_a_parser_can_choose_how_many():
    parser = Parser()
    parser.sentences_at_once = 3
    list(parsed_by([job("w")] * 7, parser))
    assert list(map(len, parser.batches)) == [3, 3, 1]


def test_no_line_is_awaited_while_one_is_unanswered():
    jobs = iter([job("a", False), job("b", False)])
    assert next(parsed_by(jobs, Parser())).source == "a"
    assert next(jobs).source == "b"


def test_a_given_tree_stays():
    given = Tree.parse("(NP (N a))")
    assert next(parsed_by([job("a", False, tree=given)], Parser())).tree == given


def test_an_error_comes_after_the_jobs_before_it():
    def jobs():
        yield job("a")
        raise ls.InputError("a bad line")

    parsed = parsed_by(jobs(), Parser())
    assert next(parsed).tree.words == ("a",)
    with pytest.raises(ls.InputError, match="a bad line"):
        next(parsed)
