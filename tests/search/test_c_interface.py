"""The C interface agrees with the Python one."""

import gc
import math
import shutil
import subprocess
import sys
import weakref
import zlib
from pathlib import Path

import pytest
from against_brute_force import EVERY
from building import build
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import readable
from lmsearch.backends import Dictionary
from lmsearch.forest.forest import contents_of
from lmsearch.testing import bracketings, check_backend, forests, fragments, models, weights

pytest.importorskip("Cython")

HERE = Path(__file__).parent
EMPTY, START_ID, END_ID = (0, 0), 1, 2
SPECIAL_WORDS = ["<unk>", "<s>", "</s>"]
cell_searches = st.builds(
    lambda make, beam: make(beam),
    st.sampled_from(
        [ls.Incremental, ls.CubePruning, readable.CubePruning, lambda _: ls.Exhaustive()]
    ),
    st.sampled_from([1, 3, None]),
)


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    return build(HERE / "c_probe.pyx", tmp_path_factory.mktemp("probe"), "-O0")


def scored(scorer, bracketing):
    total, state = 0.0, EMPTY
    for part in bracketing:
        if isinstance(bracketing, list):
            inner, following = scored(scorer, part)
            score, state = scorer.join(state, following)
            total += inner + score
        else:
            word = {ls.BOS: START_ID, ls.EOS: END_ID}.get(part) or scorer.word_id(part)
            score, state = scorer.append(state, word)
            total += score
    return total, state


@given(
    models(), st.sampled_from(["plain", "upper", "classes"]), fragments(), fragments(), st.data()
)
def test_fragments_score_and_recombine_as_in_python(probe, model, kind, words, other, data):
    lm = (
        ls.MappedModel(model.load(), {"a": "b", "c": "a"})
        if kind == "classes"
        else model.load(kind)
    )
    scorer = probe.Scorer(lm)
    assert scored(scorer, (ls.BOS, *words, ls.EOS))[0] == approx(lm.score(words), abs=1e-5)
    score, state = scored(scorer, data.draw(bracketings(words)))
    assert score == approx(lm.fragment(words).score, abs=1e-5)
    assert (state == scored(scorer, other)[1]) == (
        lm.fragment(words).state == lm.fragment(other).state
    )
    assert [scorer.word_id(word) != 0 for word in words] == [word in lm for word in words]


def feed(forest, chart):
    """Hands a forest over in C, and returns its root."""
    graph, bundles = contents_of(forest).graph, {}
    for cell in range(len(graph)):
        for rules, _ in graph.bundles_of(cell):
            if rules not in bundles:
                bundles[rules] = chart.add_bundle([graph.rule(rule)[:5] for rule in rules])
        root = chart.fill([(bundles[rules], below) for rules, below in graph.bundles_of(cell)])
    return root


@settings(max_examples=60)
@given(models(), models(), st.booleans(), forests(), weights(), cell_searches)
def test_a_chart_gives_what_decode_does(probe, model, other, both, forest, weights, search):
    lm = {"LanguageModel": model.load(), **({"Other": other.load()} if both else {})}
    inputs = lm, {**weights, "Other": 0.5}, search
    expected = ls.decode(forest, *inputs).kbest(EVERY)
    chart = ls.Chart(*inputs, count_markers=forest.count_markers)
    with probe.Chart(chart) as opened:
        root = feed(forest, opened)
        opened.finish(root)
        found = [opened.derivation(rank) for rank in range(len(expected) + 1)]
        scores, cell = opened.scores(root), opened.cell(root)
    assert found == [*((d.words, d.score, d.features, d.payloads) for d in expected), None]
    assert scores == [hypothesis.score for hypothesis in chart.hypotheses(cell)]
    assert [d.text for d in chart.finish(cell).kbest(EVERY)] == [d.text for d in expected]


class Rules:
    def score(self, edge, children):
        number = zlib.crc32(repr((edge, list(children))).encode())
        return (number % 13 or None) and (number % 3, -0.5), number % 2 * (1 << 63)

    def finish(self, state):
        return (0, state >> 63)


class Estimated(Rules):
    def estimate(self, edge, arity):
        assert (edge[2:], arity) == ((None, None), sum(type(item) is int for item in edge[0]))
        return (1, -0.5)


class InPython:
    name = "First"

    def score(self, edge, children):
        values, state = Rules().score((edge.target, edge.source, edge.label, edge.span), children)
        return values and ({"First": values[0], "Second": values[1]}, state)

    def finish(self, state):
        return {"Second": Rules().finish(state)[1]}


def listing(result):
    return sorted(
        (d.text, round(d.score, 6), d.features.get("Second", 0)) for d in result.kbest(10**5)
    )


@pytest.mark.parametrize("rules", [Rules, Estimated])
@pytest.mark.parametrize("search", [ls.Incremental(None), ls.LeftToRight(None)])
def test_a_compiled_feature_equals_its_twin_in_python(probe, rules, search, toy, toy_lm):
    grammar = ls.Grammar.load(toy / "toy.scfg", format="cdec")
    inputs = (
        grammar.parse("le chat noir dort"),
        toy_lm,
        {"LanguageModel": 1, "First": 1, "Second": 2},
    )
    expected = listing(ls.decode(*inputs, ls.Exhaustive(), features=[InPython()]))
    assert len(expected) > 20
    assert listing(ls.decode(*inputs, search, features=[probe.feature(rules())])) == expected


def compiled(probe, entries):
    backend = Dictionary(entries)
    words = [word for word in backend.vocabulary if word not in SPECIAL_WORDS]

    def answer(ids):
        entry = backend.lookup(tuple([*SPECIAL_WORDS, *words][n] for n in ids))
        return entry and (entry.prob, entry.backoff, entry.extends_left, entry.extends_right)

    return probe.backend(backend.order, words, answer)


@settings(max_examples=40)
@given(models(), forests(), weights(), st.sampled_from([ls.Incremental(3), ls.LeftToRight(3)]))
def test_a_compiled_backend_equals_its_twin_in_python(probe, model, forest, weights, search):
    twins = compiled(probe, model.entries), Dictionary(model.entries)
    found = [ls.decode(forest, ls.LanguageModel(b), weights, search).kbest(EVERY) for b in twins]
    assert found[0] == found[1]


def test_a_compiled_backend_can_be_checked(probe):
    entries = {"the": (-1.0, -0.5), "cat": -2.0, "the cat": -0.25, "</s>": -1}
    check_backend(compiled(probe, entries), reference=ls.LanguageModel(Dictionary(entries)))


class Failing:
    def __init__(self, answer):
        self.answer = answer

    def score(self, edge, children):
        return (self.answer() if edge[0] == ("bad",) else (0, 0)), 0

    def finish(self, state):
        return (0, 0)


FAILURES = [
    (lambda: "no tea left", ls.InputError, "failed.*: no tea left"),
    (lambda: 7, ls.InputError, "failed.*: it returned 7"),
    (lambda: (math.nan, 0, 0, 0)[: 2 + 2 * Failing.is_backend], ls.InputError, "is not finite"),
    (lambda: 1 / 0, ZeroDivisionError, "division"),
]


@pytest.mark.parametrize("is_backend", [False, True])
@pytest.mark.parametrize(("answer", "error", "message"), FAILURES)
def test_a_function_that_fails_is_named_and_does_no_harm(
    probe, toy_lm, monkeypatch, is_backend, answer, error, message
):
    monkeypatch.setattr(Failing, "is_backend", is_backend, raising=False)
    if is_backend:
        backend = probe.backend(2, ["bad"], lambda ids: answer() if 3 in ids else (-1, 0, 1, 1))
        chart = ls.Chart(ls.LanguageModel(backend), {})
    else:
        chart = ls.Chart(toy_lm, {}, features=[probe.feature(Failing(answer))])
    with pytest.raises(error, match=message) as caught:
        chart.fill([ls.Edge("bad")])
    whose = "`lookup` of a compiled backend" if is_backend else "`score` of the feature First"
    assert error is ZeroDivisionError or whose in str(caught.value)
    assert chart.finish(chart.fill([ls.Edge("good")])).best.text == "good"


def test_a_feature_releases_its_data(probe):
    rules = Rules()
    feature, alive = probe.feature(rules), weakref.ref(rules)
    del rules
    assert alive()
    del feature
    gc.collect()
    assert alive() is None


def rule(*target, score=0, source=None):
    return target, score, {}, 0, source


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda c: c.add_bundle([rule(0), rule("a")]), "its 1 gap"),
        (lambda c: c.add_bundle([rule(0, 0)]), "its 2 gap"),
        (lambda c: c.add_bundle([rule(-9)]), "its 0 gap"),
        (lambda c: c.add_bundle([rule(0, source=["a"])]), "its 1 gap"),
        (lambda c: c.add_bundle([rule("a b")]), "'a b' is not one word"),
        (lambda c: c.add_bundle([rule("")]), "not one word"),
        (lambda c: c.add_bundle([rule("a", score=math.nan)]), "must be finite"),
        (lambda c: c.fill([(5, [])]), "no bundle 5"),
        (lambda c: c.fill([(c.add_bundle([rule(0)]), [0])]), "no cell 0"),
        (lambda c: c.fill([(c.add_bundle([rule("a", ls.BOS)]), [])]), "must come first"),
        (lambda c: c.fill([], span=(3, 2)), "3 to 2 is no span"),
        (lambda c: c.finish(0), "no cell 0"),
        (lambda c: c.scores(0), "no cell 0"),
        (lambda c: c.derivation(0), "call `finish`"),
    ],
)
def test_misuse_of_a_chart_is_refused(probe, toy_lm, misuse, message):
    chart = ls.Chart(toy_lm, {"LanguageModel": 1})
    with probe.Chart(chart) as opened:
        with pytest.raises(ls.InputError, match=message):
            misuse(opened)
        with pytest.raises(ls.InputError, match="from inside one of its own calls"):
            chart.fill([])
        bundle = opened.add_bundle([rule("the", "man", source=["l'homme"])])
        cell = opened.cell(opened.fill([(bundle, [])], "NP", (2, 3)))
    assert (cell.label, cell.span, cell.edges) == (
        "NP",
        (2, 3),
        [ls.Edge("the man", source="l'homme")],
    )
    assert chart.finish(cell).best.score == approx(toy_lm.score("the man"))


def test_other_misuse_is_refused(probe, toy_lm):
    with pytest.raises(ls.InputError, match="no word id 999"):
        probe.Scorer(toy_lm).append(EMPTY, 999)
    with pytest.raises(ls.InputError, match="does not come from this scorer"):
        probe.Scorer(toy_lm).join(EMPTY, (4000, 0))
    with pytest.raises(ls.InputError, match="each word once"):
        probe.backend(2, ["a", "a"], None)
    with pytest.raises(ls.LimitError, match="order"):
        probe.backend(99, [], None)
    for opener in probe.Scorer, probe.Chart:
        with pytest.raises(TypeError, match="expected a"):
            opener("model.lms")


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples") / "compiled"
    shutil.copytree(HERE.parents[1] / "examples/compiled", folder)
    command = [sys.executable, "setup.py", "-q", "build_ext", "--inplace"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


def test_the_compiled_examples_run(examples):
    printed = subprocess.check_output([sys.executable, "main.py"], cwd=examples, encoding="utf-8")
    free, penalised = printed.splitlines()
    assert free.count("(") != free.count(")")
    assert penalised.count("(") == penalised.count(")") == 1


def test_the_cython_decoder_agrees_with_ours(examples, toy, toy_lm, monkeypatch):
    monkeypatch.syspath_prepend(examples)
    import cky

    weights, grammar = ls.Weights.load(toy / "toy.weights"), ls.Grammar.load(toy / "toy.scfg")
    decoder = cky.Decoder((toy / "toy.scfg").read_text("utf-8").splitlines())
    for sentence in [
        "Le garçon a vu l'homme avec un télescope noir",
        "la maison de zzz ne lit pas",
    ]:
        best = ls.decode(grammar.parse(sentence), toy_lm, weights, ls.Incremental(None)).best
        found = decoder.translate(sentence, ls.Chart(toy_lm, weights, ls.Incremental(None)))
        assert found == (best.text, approx(best.score))


def test_a_module_of_another_version_fails_at_import(examples):
    script = "import lmsearch._c_interface as c; c.C_VERSION = 2; import brackets"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=examples, capture_output=True, text=True
    )
    assert "ImportError: this module was built for version 1 of" in done.stderr
    assert "build it again" in done.stderr
