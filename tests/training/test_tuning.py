"""BLEU against sacreBLEU, MIRA against a plain one, and tuning as a whole."""

import random
import shutil
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch._fast.training import Mira, Pool, References, pool_quality
from lmsearch.training import tune, tuning

NAMES = ["F", "G", "word=a"]
texts = st.lists(st.sampled_from(["a", "b", "c", "a\u00a0b"]), max_size=9).map(" ".join)
references = st.lists(texts.filter(bool), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def metric():
    return pytest.importorskip("sacrebleu").BLEU(tokenize="none", force=True)


def sacre(metric, hypotheses, all_references):
    streams = [[some[n] if n < len(some) else None for some in all_references] for n in range(3)]
    return metric.corpus_score(hypotheses, streams)


def dev_set(size=12):
    """Each word has a right and a wrong translation, which only a sparse feature tells apart."""
    chance, forests, wanted = random.Random(0), [], []
    for _ in range(size):
        forest, words = ls.Forest(), chance.choices("abcdefgh", k=6)
        cells = [
            forest.add(
                [ls.Edge("x", 0.1, {"Dense": 1}), ls.Edge(w, 0, {f"word={w}": 1, "Dense": 1})]
            )
            for w in words
        ]
        forest.add([ls.Edge(cells)])
        forests.append(forest)
        wanted.append(["some other words entirely", " ".join(words)])
    return forests, wanted


@given(st.lists(st.tuples(texts, references), min_size=1, max_size=4))
def test_bleu_is_sacrebleus(metric, rows):
    hypotheses, all_references = map(list, zip(*rows, strict=True))
    expected = sacre(metric, hypotheses, all_references).score
    assert References(all_references).quality(hypotheses) == approx(expected)


def plain_mira(metric, lists, all_references, order, most_step, fixed):
    """The mean weights. Statistics are the two lengths, then the matches, then the n-grams."""

    def statistics(text, some):
        score = sacre(metric, [text], [some])
        return np.array([score.sys_len, score.ref_len, *score.counts, *score.totals], float)

    def gain(totals):
        brevity = min(1 - totals[1] / totals[0], 0)
        return totals[1] * np.exp(brevity + np.log(totals[2:6] / totals[6:]).mean())

    weights, background, history = np.full(len(NAMES), 0.1), np.ones(10), []
    for sentence in order:
        counts = [statistics(text, all_references[sentence]) for text, _ in lists[sentence]]
        values = np.array([[features[name] for name in NAMES] for _, features in lists[sentence]])
        scores, gains = values @ weights, np.array([gain(background + some) for some in counts])
        hope, fear = np.argmax(scores + gains), np.argmax(scores - gains)
        loss, step = (gains - scores)[hope] - (gains - scores)[fear], values[hope] - values[fear]
        step[fixed] = 0
        if loss > 0 and step.any():
            weights = weights + min(most_step, loss / (step @ step)) * step
        background = 0.999 * background + counts[np.argmax(scores)]
        history.append(weights)
    return np.mean(history, axis=0)


@pytest.mark.parametrize("seed", range(10))
def test_mira_takes_the_plain_steps(metric, seed):
    def text():
        return " ".join(chance.choices("abc", k=chance.randint(3, 12)))

    def features():
        return {
            name: float(np.float32(chance.gauss(0, 2))) * (chance.random() < 0.8) for name in NAMES
        }

    chance, most_step = random.Random(seed), [0.01, 10][seed % 2]
    all_references = [[text(), text()] for _ in range(4)]
    lists = [[(text(), dict.fromkeys(NAMES, 1.0))] for _ in range(4)]
    pool = Pool(References(all_references))
    for sentence, candidates in enumerate(lists):
        candidates += [(text(), features()) for _ in range(5)]
        for candidate in candidates * 2:
            pool.add(sentence, *candidate)
    assert (len(pool), pool.feature_names()) == (24, NAMES)

    fixed = [1] * (seed % 3 == 0)
    mira = Mira(pool, np.full(len(NAMES), 0.1), most_step, fixed)
    found = [mira.run_epoch(order) for order in ([0, 1, 2, 3], [2, 0, 3, 1])][-1]
    assert found == approx(
        plain_mira(metric, lists, all_references, [0, 1, 2, 3, 2, 0, 3, 1], most_step, fixed)
    )
    weights = ls.Weights(dict(zip(NAMES, found, strict=True)))
    best = [max(candidates, key=lambda c: weights.dot(c[1]))[0] for candidates in lists]
    assert pool_quality(pool, found) == approx(sacre(metric, best, all_references).score)


def test_sparse_features_are_tuned_against_several_references(tiny_lm, metric, capsys):
    forests, wanted = dev_set()
    tuned = tune(forests, wanted, tiny_lm, iterations=4, progress=True)
    found = [ls.decode(forest, tiny_lm, tuned.weights).best.text for forest in forests]
    assert tuned.history[0] < 10 < 99 < tuned.bleu == approx(sacre(metric, found, wanted).score)
    shown = capsys.readouterr().err.splitlines()
    assert shown[-1] == f"iteration 4/4: dev BLEU {tuned.history[4]:.2f}, best {tuned.bleu:.2f}"


def test_weights_are_fitted_beside_the_edges_own_scores(tmp_path):
    """F mostly marks the wrong string, but there the edges' scores make up for it."""

    def choice(right, wrong):
        forest = ls.Forest()
        forest.add([ls.Edge("a b c d", *right), ls.Edge("w x y z", *wrong)])
        return forest

    forests = [choice([20], [0, {"F": 1}])] * 3 + [choice([0, {"F": 1}], [0.5])]
    for _ in "from the start", "from its checkpoint":
        tuned = tune(forests, ["a b c d"] * 4, None, {"F": 0}, checkpoint=tmp_path / "kept")
        assert tuned.bleu == approx(100)
        assert 0.5 < tuned.weights["F"] < 20
        assert set(tuned.weights) <= {"F", "WordPenalty"}


def test_the_seed_decides_and_the_threads_do_not(tiny_lm):
    runs = [
        tune(*dev_set(), tiny_lm, iterations=2, seed=seed, threads=threads)
        for seed, threads in [(1, 1), (1, 3), (2, 1)]
    ]
    assert runs[0] == runs[1] != runs[2]


def test_the_best_weights_are_kept_and_not_the_last(tiny_lm, monkeypatch):
    start = {"LanguageModel": 0.0, **{f"word={word}": 1.0 for word in "abcdefgh"}}
    monkeypatch.setattr(tuning, "_fit", lambda *_: ls.Weights({"LanguageModel": 0}))
    tuned = tune(*dev_set(), tiny_lm, start, iterations=1)
    assert (tuned.weights, tuned.history) == (start, (approx(100), 0))


def test_several_models_and_another_search_are_tuned(tiny_lm):
    words = "abcdefgh"
    classes = ls.MappedModel(
        ls.estimate(["L L L"], 2, smoothing="witten-bell"), dict.fromkeys(words, "L")
    )
    forests, wanted = dev_set()
    start = {"LanguageModel": 0, "Classes": 0}
    models = {"LanguageModel": tiny_lm, "Classes": classes}
    tuned = tune(forests, wanted, models, start, search=ls.CubePruning(20), iterations=3)
    assert tuned.weights["Classes"] > 0 > tuned.weights["Classes_OOV"]
    assert tuned.bleu == approx(100)


def test_tuning_goes_on_where_it_was_stopped(tiny_lm, tmp_path, monkeypatch):
    def fit(*arguments):
        fits[arguments[-1]] += 1
        if fits == {1: 1, 2: 1}:
            raise KeyboardInterrupt
        return real_fit(*arguments)

    options, fits, real_fit = {"iterations": 3}, Counter(), tuning._fit
    expected = tune(*dev_set(), tiny_lm, **options)
    monkeypatch.setattr(tuning, "_fit", fit)
    with pytest.raises(KeyboardInterrupt):
        tune(*dev_set(), tiny_lm, checkpoint=tmp_path / "state.gz", **options)
    assert tune(*dev_set(), tiny_lm, checkpoint=tmp_path / "state.gz", **options) == expected
    assert fits == {1: 1, 2: 2, 3: 1}
    with pytest.warns(ls.DataWarning, match="other data or settings"):
        other = tune(*dev_set(11), tiny_lm, checkpoint=tmp_path / "state.gz", **options)
    assert other == tune(*dev_set(11), tiny_lm, **options)


def test_a_checkpoint_of_version_1_is_resumed(stored, tmp_path):
    """It holds one iteration. One that was not resumed would get a warning."""
    path = shutil.copy(stored / "v1.tuning", tmp_path)
    tuned = tune(*dev_set(3), None, {}, iterations=2, kbest=30, checkpoint=path)
    assert tuned.history[:2] == approx((0, 17.524123))
    assert tuned.history[2] > tuned.history[1]


@pytest.mark.parametrize("cut", [0, 10, 200, -30])
def test_a_damaged_checkpoint_is_named_and_left(stored, write, cut):
    path = write(content := (stored / "v1.tuning").read_bytes()[:cut])
    with pytest.raises(ls.FormatError, match="no checkpoint of tuning, or a damaged one"):
        tune(*dev_set(3), None, {}, kbest=30, checkpoint=path)
    assert path.read_bytes() == content


def test_a_forest_with_no_derivation_counts_as_empty(tiny_lm):
    (forests, wanted), dead = dev_set(), ls.Forest()
    dead.add([])
    with pytest.warns(ls.DataWarning, match="1 dev sentences have no derivation"):
        assert 80 < tune([*forests, dead], [*wanted, "a b c"], tiny_lm, iterations=4).bleu < 99
    with pytest.raises(ls.InputError, match="no dev sentence has a derivation"):
        tune([dead], ["a"], tiny_lm)


@pytest.mark.parametrize(
    ("wanted", "error", "message"),
    [
        (["a"], ls.InputError, "2 forests, and references for 1"),
        (["a", []], ls.InputError, "dev sentence 2 has no reference"),
        ([" ", "a"], ls.InputError, "dev sentence 1 has no reference"),
        ("ab", TypeError, "not one string"),
        (["a", [1]], TypeError, "as text"),
    ],
)
def test_bad_references_are_named(tiny_lm, wanted, error, message):
    with pytest.raises(error, match=message):
        tune(dev_set(2)[0], wanted, tiny_lm)


@given(st.dictionaries(st.text("ab1.=# \n[]", max_size=4), st.floats(-1e300, 1e300), max_size=3))
def test_weights_are_saved_exactly_or_not_at_all(folder, values):
    ls.Weights(earlier := {"F": 0.1, "word=cat": -2e-9, "PassThrough:#": 3}).save(
        folder / "weights"
    )
    try:
        ls.Weights(values).save(folder / "weights")
    except ls.InputError:
        assert not all(name.isalpha() for name in values)
        values = earlier
    assert ls.Weights.load(folder / "weights") == values


def plain_edits(one, other):
    if not one or not other:
        return len(one + other)
    changed = plain_edits(one[1:], other[1:]) + (one[0] != other[0])
    return min(changed, 1 + plain_edits(one[1:], other), 1 + plain_edits(one, other[1:]))


@given(
    st.lists(
        st.tuples(st.text("abc", max_size=5), st.text("abc", min_size=1, max_size=5)), min_size=1
    )
)
def test_word_error_rate_is_edits_over_reference_words(pairs):
    texts, references = ([" ".join(side) for side in column] for column in zip(*pairs, strict=True))
    rate = 100 * sum(plain_edits(*pair) for pair in pairs) / sum(len(pair[1]) for pair in pairs)
    assert References([[text] for text in references], True).quality(texts) == approx(100 - rate)


def test_lattices_are_tuned_for_word_error_rate(tiny_lm, tmp_path):
    """Each is too short for BLEU, and the model prefers the wrong word."""
    arcs = [(0, 1, "cat", {"Sound": -1}), (0, 1, "zzz", {"Sound": 0})]
    forests = [ls.Lattice(arcs, 0, 1).to_forest()] * 3
    options = {"metric": "wer", "iterations": 2, "checkpoint": tmp_path / "state"}
    options["weights"] = {"LanguageModel": 0.1}
    tuned = tune(forests, ["zzz"] * 3, tiny_lm, **options)
    assert (tuned.history[0], tuned.wer, tuned.bleu) == (100, 0, 0)
    assert tune(forests, ["zzz"] * 3, tiny_lm, **options) == tuned


@pytest.mark.parametrize("change", ["rules", "input", "model", "search"])
def test_a_checkpoint_knows_inputs_that_its_first_weights_hide(
    samples, tiny_lm, toy_lm, tmp_path, change
):
    def run(rules="", last="le", model=tiny_lm, search=None):
        grammar = ls.Grammar.load(samples / "cdec.rules").with_rules(
            f"[X] ||| le ||| x ||| F={rules}0"
        )
        forests = map(grammar.parse, ["le chat"] * (2 * tuning.PROBES - 1) + [last])
        models = {"LanguageModel": tiny_lm, "B": ls.MappedModel(model, {"zzz": "zzz"})}
        options = {"search": search, "iterations": 0, "checkpoint": tmp_path / "state"}
        return tune(forests, ["a"] * 2 * tuning.PROBES, models, {"LanguageModel": 1}, **options)

    run(), run()
    other = {"rules": {"rules": "1"}, "input": {"last": "chat"}, "model": {"model": toy_lm}}
    with pytest.warns(ls.DataWarning, match="other data or settings"):
        run(**other.get(change, {"search": ls.Auto(900)}))
