"""Terminology, `why_not`, and what a notebook shows."""

import html
import json
import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import targets
from lmsearch.testing import brute_force, forests, fragments, models, weights

SENTENCE = "La fille mange un avocat"


@pytest.fixture(scope="module")
def translator(toy, toy_lm):
    weights = ls.Weights.load(toy / "toy.weights")
    return ls.Translator(ls.Grammar.load(toy / "toy.scfg"), toy_lm, weights)


@pytest.fixture
def flags(toy, toy_arpa):
    return "--lm", toy_arpa, "--weights", toy / "toy.weights", "--grammar", toy / "toy.scfg"


@given(forests(), models(), weights(), st.data())
def test_why_not_agrees_with_brute_force(forest, model, weights, data):
    everything = brute_force(forest, model, weights, unique=True)
    true = {derivation.words: derivation.score for derivation in everything}
    words = data.draw(st.one_of(fragments(max_size=4), st.sampled_from([*true] or [()])))
    result = ls.Translator(None, model.load(), weights).translate(forest, ls.CubePruning(1))
    answer, sizes = result.why_not(words), range(len(words) + 1)
    if words not in true:
        starts = [words[:n] for n in sizes if any(s[:n] == words[:n] for s in true)]
        ends = [words[-n:] for n in sizes[1:] if any(s[-n:] == words[-n:] for s in true)]
        assert answer.kind == "unreachable"
        assert (answer.prefix, answer.suffix) == ([(), *starts][-1], [(), *ends][-1])
        assert set(answer.missing) == set(words).difference(*true)
    elif true[words] > result.best.score + 0.002:
        assert (answer.kind, answer.derivation.score) == ("search", approx(true[words]))
        again = answer.search and ls.decode(forest, model.load(), weights, answer.search).best
        assert again is None or again.score >= true[words] - 0.002
    elif words == result.best.words:
        assert answer.kind == "chosen"
    else:
        assert answer.kind == "model"
        assert sum(answer.losses.values()) == approx(result.best.score - true[words], abs=1e-4)
    assert str(answer).startswith(answer.kind)


class Late:
    """It rewards a word only once the sentence is whole."""

    name = "Late"

    def score(self, edge, children):
        return 0, (*edge.target, *children)

    def finish(self, state):
        return float("d" in state[-1])


def test_a_search_error_names_the_narrowest_beam_that_mends_it():
    forest = ls.Forest()
    forest.add([ls.Edge([forest.add(ls.Edge(word, -n) for n, word in enumerate("abcde"))])])
    translator = ls.Translator(None, None, {"Late": 9}, features=[Late()])
    answer = translator.translate(forest, ls.CubePruning(1)).why_not("d")
    assert (answer.kind, answer.search) == ("search", ls.CubePruning(4))


def test_a_target_can_be_what_bars_a_translation(translator):
    result = translator.translate(SENTENCE, target=targets.ban("avocado", "pear"))
    answer = result.why_not("the girl eats an avocado")
    assert (answer.kind, answer.terms) == ("unreachable", (targets.ban("avocado"),))
    result = translator.translate(SENTENCE, target=targets.glossary({"avocat": "lawyer"}))
    assert "conditions: glossary(" in str(result.why_not("the girl eats an avocado"))


def test_a_feature_can_be_what_bars_a_translation(translator):
    class NoLawyers(Late):
        def finish(self, state):
            return None if "lawyer" in str(state) else 0

    result = translator.replace(features=[NoLawyers()]).translate("un avocat")
    assert str(result.why_not("a lawyer")) == "unreachable: a feature rejects it"


@pytest.mark.parametrize(
    ("sentence", "terms", "text"),
    [
        (SENTENCE, {"avocat": "alligator pear"}, "the girl eats .* alligator pear"),
        (SENTENCE, {"un avocat": "guacamole", "un": "one"}, "the girl eats guacamole"),
        (SENTENCE, {"mange un": ["has", "[X] ||| y"], "chat": "tom"}, "the girl has .*"),
        (
            "Le chat noir a vu le chat",
            {"chat noir": "black puma", "chat": "puma"},
            ".* black puma .* puma",
        ),
        (SENTENCE, {"avocat": "girl"}, "the girl eats .* girl"),
        ("un avocat mange un avocat", {"avocat": "lawyer"}, ".*lawyer eat.*lawyer"),
    ],
)
def test_a_glossary_adds_its_rules_and_requires_them(translator, sentence, terms, text):
    result = translator.translate(sentence, target=targets.glossary(terms))
    assert re.fullmatch(text, result.best.text)
    assert result.why_not(result.best.text).kind == "chosen"
    assert translator.translate(SENTENCE).best.text == "the girl eats an avocado"


@pytest.mark.parametrize("name", ["cdec.ini", "joshua.config", "moses.ini"])
def test_a_glossary_works_in_each_dialect(samples, name, monkeypatch):
    monkeypatch.chdir(samples)
    config = ls.Configuration.load(name)
    best = config.translate(
        "le chat noir", target=targets.glossary({"chat noir": "[cat|x] y"})
    ).best
    assert best.words[-2:] == ("[cat|x]", "y")
    assert {(1, len(best.words) - 1), (2, len(best.words) - 2)} <= set(best.alignment)


def test_a_term_gives_a_constituent_of_a_tree_an_edge(samples):
    grammar, tree = (
        ls.Grammar.load(samples / "tree-to-string.rules"),
        "(NP (D le) (NB (N chat) (A noir)))",
    )
    result = ls.Translator(grammar, None, {}).translate(
        "le chat noir", tree=tree, target=targets.glossary({"chat noir": "panther"})
    )
    assert result.best.words[-1] == "panther"


def test_the_command_reads_sockeyes_lines_and_a_glossary(command, flags, write):
    records = [
        {"text": SENTENCE, "constraints": ["lawyer"]},
        {"text": SENTENCE, "constraints": [["pear", "lawyer"], "moon"]},
        {"text": SENTENCE, "avoid": ["avocado", "lawyer"], "sentence_id": 7},
        {"text": SENTENCE, "terms": {"avocat": "pear"}, "target_prefix": "the"},
        {"text": "chat noir"},
    ]
    options = (
        "--json-input",
        "--glossary",
        write('\ufeff"chat"\u00a0\ttom cat\t\r\n\r\nchien\tdog\n'),
    )
    done = command(
        "decode", *flags, *options, stdin="\n".join(map(json.dumps, records)) + "\n\n", status=1
    )
    lines = done.stdout.splitlines()
    assert [line.split()[-1] for line in lines[:4]] == ["lawyer", "lawyer", "attorney", "pear"]
    assert ("tom cat" in lines[4], lines[5:]) == (True, [""])
    assert "line 2: no derivation meets require('moon')" in done.stderr
    assert '"sentence_id" is ignored' in done.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("La fille", "bad JSON"),
        ('{"text": "\\ud800"}', "bad JSON"),
        ('["La fille"]', 'sentence as its "text"'),
        ('{"text": "a", "avoid": "cat"}', '"avoid" must be a list'),
        ('{"text": "a", "constraints": [3]}', '"constraints" must be a list'),
        ('{"text": "a", "constraints": [""]}', "cannot be empty"),
    ],
)
def test_a_bad_line_is_named(command, flags, line, message):
    done = command(
        "decode", *flags, "--json-input", stdin=f'{{"text": "chat"}}\n{line}\n', status=1
    )
    assert (done.stdout, "line 2: " in done.stderr, message in done.stderr) == ("cat\n", True, True)


def test_a_glossary_needs_tabs(write):
    with pytest.raises(ls.FormatError, match="line 2: expected a source phrase, a tab"):
        targets.glossary(write("a\tb\nchat,cat\n"))


def test_explain_and_compare_agree(command, flags, write):
    wanted = ["the girl eats an avocado", "the girl eats a lawyer", "the girl ate an avocado"]
    given = write(f"{SENTENCE}\n" * 3), *flags, "--references", write("\n".join(wanted), "wanted")
    answers = list(map(json.loads, command("explain", *given, "--json").stdout.splitlines()))
    assert [answer["kind"] for answer in answers] == ["chosen", "model", "unreachable"]
    assert (answers[2]["prefix"], answers[2]["missing"]) == (["the", "girl"], ["ate"])
    assert "longest suffix: an avocado" in command("explain", *given).stdout
    line = json.dumps({"text": SENTENCE, "constraints": ["zebra"]}) + "\n"
    assert (
        "chosen" in command("explain", *given[1:], "--json-input", stdin=3 * line, status=1).stdout
    )
    assert "1 / 1 / 0" in command("compare", *given, "--search", "auto", "--beam", 100).stdout


def test_in_a_notebook_text_stays_text():
    nasty = ["<script>alert(1)</script>", "$x$", "&amp;", "</code>"]
    forest = ls.Forest()
    edges = [ls.Edge(nasty, features={nasty[0]: 1}), ls.Edge(nasty[:1], -1)]
    forest.add([ls.Edge([ls.BOS, forest.add(edges, label=nasty[0])])])
    result = ls.Translator(None, None, {nasty[0]: 1}).translate(forest)
    answers = result.why_not(nasty[:1]), result.why_not([*nasty, "<b>"])
    for shown in (forest, result.best, result.kbest(2), *answers):
        page = shown._repr_html_()
        texts = html.unescape(" ".join(re.findall("<code>([^<]*)</code>", page)))
        assert all(word in texts for word in nasty)
        assert not re.search("script|[$]", re.sub("<code>[^<]*</code>", "", page))
    assert type(pickle.loads(pickle.dumps(result.kbest(2)))) is list
