"""Warnings of weights and models that match nothing."""

import warnings

import pytest

import lmsearch as ls


def complaints(forest, lm, weights, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ls.decode(forest, lm, weights, **options).kbest(100)
    assert {(w.category, w.filename) for w in caught} <= {(ls.DataWarning, __file__)}
    return [str(warning.message) for warning in caught]


@pytest.fixture
def forest():
    made = ls.Forest()
    made.add([ls.Edge("the man", features={"Distortion": 1})])
    return made


@pytest.mark.parametrize(
    ("name", "nearest"),
    [("Distorsion", "Distortion"), ("wordpenalty", "WordPenalty"), ("Start", "Distortion")],
)
def test_a_weight_with_no_feature_gets_the_nearest_name(name, nearest, forest, toy_lm):
    assert complaints(forest, toy_lm, {"LanguageModel": 1, name: 1, "Off": 0}) == [
        f"the weight {name} matches no feature; the nearest is {nearest}"
    ]


def test_a_model_with_no_weight_gets_one_warning(forest, toy_lm):
    assert complaints(
        forest, {"LanguageModel": toy_lm, "Classes": toy_lm}, {"LanguageModel": 0}
    ) == ["the model Classes has no weight, so it is ignored"]
    assert complaints(forest, toy_lm, {"LanguageModle": 1}) == [
        "the model LanguageModel has no weight, so it is ignored; "
        "the nearest weight is LanguageModle"
    ]


def test_a_chart_warns_too(toy_lm):
    with pytest.warns(ls.DataWarning, match="LanguageModel has no weight"):
        chart = ls.Chart(toy_lm, {"Jump": 1})
    with pytest.warns(ls.DataWarning, match="Jump matches no feature; the nearest is Jumps"):
        chart.finish(chart.fill([ls.Edge("the", features={"Jumps": 1})]))


def test_a_grammar_has_features_that_a_sentence_lacks(toy, toy_lm):
    grammar, weights = ls.Grammar.load(toy / "toy.scfg"), ls.Weights.load(toy / "toy.weights")
    for sentence in "", "zzz", "La fille mange":
        assert complaints(grammar.parse(sentence), toy_lm, weights) == []
    assert len(complaints(grammar.parse("zzz"), toy_lm, {**weights, "Nothing": 1})) == 1


def test_of_sparse_weights_only_misspellings_are_named(forest, toy_lm):
    weights = {"LanguageModel": 1, "Distorsion": 1, **{f"Word_{n}": 1 for n in range(50)}}
    assert complaints(forest, toy_lm, weights) == [
        "the weight Distorsion matches no feature; the nearest is Distortion",
        "over 5 weights match no feature of a forest",
    ]


def test_the_named_values_of_a_feature_count(forest, toy_lm):
    class Counts:
        name = "Counts"

        def score(self, edge, children):
            return {f"Word_{word}": 1 for word in edge.target}, None

    weights = {"LanguageModel": 1, "Word_the": 1, "Word_telescope": 1}
    assert complaints(forest, toy_lm, weights, features=[Counts()]) == []
