"""A `cdec.ini` gives cdec's translations and scores."""

import math

import pytest
from pytest import approx

import lmsearch as ls

PER_WORD = -1 / math.log(10)
RULES = "[X] ||| chat ||| cat ||| -1\n[X] ||| [X] noir ||| black [1] ||| -2\n"
INI = "formalism=scfg  # A comment\ngrammar = rules\nweights=weights\ncubepruning_pop_limit=30\n"


@pytest.fixture
def cdec(configured):
    def cdec(more="", weights="", **files):
        return configured(
            INI + more, weights=f"PhraseModel_0 1\n{weights}", **{"rules": RULES} | files
        )

    return cdec


def test_the_same_as_the_files_named_one_by_one(configured, samples, tiny_lm):
    lines = f"grammar={samples}/cdec.rules\nweights={samples}/cdec.weights\n"
    lines += "feature_function=KLanguageModel lm\nfeature_function=WordPenalty\n"
    config = configured(lines + "add_pass_through_rules=true\n")
    forest = ls.Grammar.load(samples / "cdec.rules").parse("le chat noir de Anna")
    expected = ls.decode(
        forest, tiny_lm, ls.Weights.load(samples / "cdec.weights"), ls.Exhaustive()
    )
    assert config.translate("le chat noir de Anna", ls.Exhaustive()).kbest(50) == expected.kbest(50)


def test_nothing_is_computed_or_passed_through_unasked(cdec):
    with pytest.warns(ls.DataWarning, match="WordPenalty is ignored"):
        config = cdec(weights="WordPenalty 5\n")
    best = config.translate("chat noir").best
    assert (best.text, best.features, best.score) == ("black cat", {"PhraseModel_0": -3}, -3)
    assert config.translate("Anna").best is None


def test_computed_features(cdec, tiny_lm):
    features = "ArityPenalty 1", "SourceWordPenalty", "KLanguageModel -n A lm", "KLanguageModel lm"
    lines = "".join(f"feature_function={feature}\n" for feature in features)
    lines += "add_pass_through_rules=true\nadd_extra_pass_through_features=4\n"
    config = cdec(lines, "PassThrough -99\nA 1\nLanguageModel 1\n")
    log_prob = tiny_lm.score("black cat Al Alexandra")
    expected = {"PhraseModel_0": -3, "Glue": 2, "Arity_0": 3, "Arity_1": 3, "PassThrough": 2}
    expected |= {"PassThrough_2": 1, "PassThrough_4": 1, "SourceWordPenalty": 4 * PER_WORD}
    expected |= {"A": log_prob, "A_OOV": 2, "LanguageModel": log_prob, "LanguageModel_OOV": 2}
    assert config.translate("chat noir Al Alexandra").best.features == approx(expected)


def test_labels_glue_and_the_span_limit(cdec, scores):
    assert scores(cdec("scfg_max_span_limit=1\n"), "chat noir") == {}
    lines = "scfg_max_span_limit=1\ngoal=T\nscfg_extra_glue_grammar=glue\n"
    glue = "[T] ||| [X] chat ||| dark [1]\n"
    assert set(scores(cdec(lines, glue=glue), "chat chat")) == {"cat cat", "dark cat"}
    assert set(scores(cdec(lines + "scfg_no_hiero_glue_grammar=1\n"), "chat chat")) == {"dark cat"}
    assert scores(cdec("scfg_default_nt=Y\n"), "chat") == {}


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("chat noir ||| a dark cat", "black cat"),
        ('<seg id="0"> chat noir ||| a dark cat </seg>', "black cat"),
        ('<seg id="0" grammar="more"> chien noir </seg> ||| a dog ||| a hound', "black dog"),
        ("((('chien',0,1),('chat',0,1),),(('noir',0,1),),) ||| a dark cat", "black cat"),
        ("<seg grammar=more> ((('chien',0,1),),) </seg>", "dog"),
        ("", ""),
    ],
)
def test_lines_of_input(cdec, write, line, text):
    write("[X] ||| chien ||| dog\n", "more")
    config = cdec()
    assert config.translate(line).best.text == text
    assert config.translate("chien").best is None


def test_tree_to_string_rules_take_trees(configured, samples):
    lines = f"formalism=T2S\ngrammar={samples}/tree-to-string.rules\nweights=weights\n"
    config = configured(lines, weights="Phrase 1\n")
    best = config.translate("(NP (D le) (NB (N chat) (A noir))) ||| a reference").best
    assert best.text == "the dark cat"
    with pytest.raises(ls.FormatError, match="needs formalism=t2s"):
        configured(lines.replace("T2S", "scfg"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("formalism=pb", "'formalism=pb' is not supported"),
        ("aligner=true", "line 5: 'aligner=true' is not supported"),
        ("feature_function=RuleShape", "RuleShape' is not supported"),
        ("feature_function2=WordPenalty", "feature_function2"),
        ("feature_function=KLanguageModel -x lm", "'KLanguageModel -x' is not supported"),
        ("feature_function=KLanguageModel lm\n" * 2, "two models are named LanguageModel"),
        ("grammar=lost", "there is no file .*lost"),
        ("quiet", "expected option=value"),
        ("x" * 10_000 + "=1", r"line 5: 'x{80}\.\.\.' is not supported$"),
    ],
    ids=lambda text: text[:30],
)
@pytest.mark.filterwarnings("ignore:.*is set again")
def test_what_cannot_be_obeyed_is_named(cdec, line, cause):
    with pytest.raises(ls.FormatError, match=cause):
        cdec(line)


def test_weights_that_are_replaced_need_not_exist(cdec, folder):
    cdec()
    (folder / "weights").unlink()
    config = ls.Configuration.load("config", weights={"PhraseModel_0": 3})
    assert config.translate("chat").best.score == -3
