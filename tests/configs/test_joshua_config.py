"""A `joshua.config` gives Joshua's translations and scores."""

import math
from itertools import product

import pytest
from pytest import approx

import lmsearch as ls

PER_WORD = -1 / math.log(10)
RULES = """[X] ||| chat ||| cat ||| 1
[X] ||| noir ||| black ||| 2
[X] ||| [X,1] noir ||| black [X,1] ||| 0.5
[X] ||| -lsb- haus -rsb- ||| -lsb- house -rsb- ||| 0
[X] ||| a-pipe-b ||| b-pipe-a ||| 0
"""
CONFIG = """# A comment
tm = thrax -owner phrase -maxspan 12 -path rules
feature_function = LanguageModel -lm_type kenlm -lm_order 5 -lm_file lm
feature-function = OOVPenalty
popLimit = 100
lm_0 1.5
tm_phrase_0 2
tm_glue_0 -0.5
OOVPenalty 1
"""


@pytest.fixture
def joshua(configured):
    return lambda more="", rules=RULES, **files: configured(CONFIG + more, rules=rules, **files)


def test_only_declared_features_count_and_glue_is_generated(joshua, tiny_lm):
    with pytest.warns(ls.DataWarning, match="WordPenalty is ignored"):
        best = joshua("WordPenalty 100\n").translate("chat noir").best
    log_prob = tiny_lm.score("black cat")
    assert best.features == approx({"lm_0": log_prob, "tm_phrase_0": -1.5, "tm_glue_0": 1})
    assert best.score == approx(1.5 * log_prob - 3 - 0.5)


@pytest.mark.parametrize(
    ("feature", "name", "value"),
    [
        ("WordPenalty", "WordPenalty", 5 * PER_WORD),
        ("WordPenalty -value -1", "WordPenalty", -5),
        ("PhrasePenalty -owner phrase", "PhrasePenalty", 2),
        ("PhrasePenalty -owner glue", "PhrasePenalty", 4),
        ("ArityPhrasePenalty -owner phrase -min-arity 1 -max-arity 2", "ArityPenalty", 1),
        ("StateMinimizingLanguageModel -lm_file lm -oov_feature", "lm_1_oov", 1),
    ],
)
def test_each_feature(joshua, feature, name, value):
    before = joshua().translate("chat noir Anna").best
    best = joshua(f"feature-function = {feature}\n{name} 0.01\n").translate("chat noir Anna").best
    assert (best.features[name], best.score) == approx((value, before.score + 0.01 * value))


def test_each_owner_has_its_weights_and_each_table_its_span(joshua, scores):
    more = "[X] ||| chat noir ||| dark ||| 4\n"
    glue = "[GOAL] ||| <s> [X,1] </s> ||| <s> [X,1] </s> ||| 3\n"
    lines = "tm = hiero other {} second\ntm = thrax glue -1 glue\ntm_other_0 10\nlm_0 0\n"
    wide, narrow = (joshua(lines.format(span), glue=glue, second=more) for span in (2, 1))
    expected = {"black cat": -3 + 1.5, "black chat": -101 + 1.5}
    assert scores(narrow, "chat noir") == approx(expected)
    assert scores(wide, "chat noir") == approx(expected | {"dark": -40 + 1.5})


def test_the_span_limit_holds_for_unary_rules(joshua, scores):
    lines = "tm = thrax other {} unary\n"
    rules, unary = "[Y] ||| a b ||| cat ||| 0", "[X] ||| [Y,1] ||| [Y,1] ||| 0"
    found = [scores(joshua(lines.format(span), rules, unary=unary), "a b") for span in (1, 2)]
    assert list(map(set, found)) == [{"a b"}, {"a b", "cat"}]


def test_the_limit_on_translations_spares_unary_rules(joshua, scores):
    rules = "[Y] ||| a ||| cat ||| 0\n[Y] ||| a ||| dark ||| 9\n"
    rules += "[X] ||| [Y,1] ||| [Y,1] ||| 0\n[X] ||| [Y,1] ||| the [Y,1] ||| 0\n"
    assert set(scores(joshua("num-translation-options = 1\n", rules), "a")) == {
        "a",
        "cat",
        "the cat",
    }


def test_brackets_and_pipes_are_escaped_for_the_rules_alone(joshua):
    config = joshua()
    result = config.translate("[ haus ] a|b")
    assert (result.best.text, "OOVPenalty" in result.best.features) == ("[ house ] b|a", False)
    assert result.kbest(2)[0] == result.mbr() == result.best
    assert config.translate("] | chat[pos=N;case=3]").best.text == "] | cat"
    rescored = ls.decode(result.to_forest(), None, config.weights).best
    assert (rescored.words[0], rescored.score) == ("-lsb-", approx(result.best.score))


@pytest.mark.parametrize("value", ["N 0.25 [V] 0.5", "labels"])
def test_unknown_words_take_the_listed_labels(joshua, scores, value):
    rules = "[X] ||| le [N,1] ||| the [N,1] ||| 0\n[X] ||| le [V,1] ||| [V,1] ||| 0\n"
    lines = f"oov-list = {value}\nmark-oovs = true\nlm_0 0\ntm_glue_0 0\n"
    config = joshua(lines, rules, labels="N 0.25\nV 0.5\n")
    expected = {"the Anna_OOV": math.log(0.25), "Anna_OOV": math.log(0.5)}
    assert scores(config, "le Anna") == approx(expected)


def test_a_weights_file_adds_up_and_the_configuration_wins(joshua):
    lines = "weights-file = weights\nweight-overwrite = tm_glue_0 8\n"
    weights = joshua(lines, weights="// A comment\nRare 1\nRare 2\nlm_0 9\n").weights
    assert (weights["Rare"], weights["lm_0"], weights["tm_glue_0"]) == (3, 1.5, 8)


def test_tables_and_models_are_first_looked_for_beside_the_file(joshua, folder):
    joshua()
    (folder / "inner").mkdir()
    (folder / "inner/rules").write_text("[X] ||| chat ||| dark ||| 0\n")
    (folder / "config").rename(folder / "inner/config")
    assert ls.Configuration.load("inner/config").translate("chat").best.text == "dark"


def test_lines_of_input(joshua):
    lines = "lattice-decoding = true\nfeature-function = SourcePath\nSourcePath 9\n"
    config = joshua(lines + "lowercase = true\nmaxlen = 2\n")
    for line in ('<seg id="3"> CHAT </seg>', "chat ||| ||| a reference", ["Chat"]):
        assert config.translate(line).best.text == "cat"
    best = config.translate("((('chat',-9,1),('A|B',2,1),),)").best
    assert (best.text, best.features["SourcePath"]) == ("b|a", 2)
    with pytest.warns(ls.DataWarning, match="cut to maxlen"):
        assert config.translate("chat chat noir").best.text == "cat cat"
    with pytest.raises(ls.InputError, match="forces the output"):
        config.parse("chat ||| cat")
    with pytest.warns(ls.DataWarning, match="without lattice-decoding"):
        joshua().parse("((('chat',0,1),),)")


def test_a_model_of_classes(joshua, tiny_lm):
    lines = "feature-function = LanguageModel -lm_file lm -class_map classes\nlm_1 0\n"
    best = joshua(lines, classes="cat dark\n").translate("chat").best
    assert best.features["lm_1"] == approx(tiny_lm.score("dark"))


def test_berkeleys_unknown_word_has_no_backoff(joshua, toy_arpa, write):
    lines = toy_arpa.read_text().splitlines(True)
    size = int(lines[1].partition("=")[2])
    arpa = "".join(line for line in lines if "<unk>" not in line).replace(
        f"1={size}", f"1={size - 1}"
    )
    with pytest.warns(ls.DataWarning, match="<unk> is missing"):
        plain = ls.load(write(arpa, "closed"))
    with pytest.warns(ls.DataWarning, match="<unk> is missing"):
        floored = joshua("lm = berkeleylm 3 false false 100 closed\n").models["lm_1"]
    for words in product(["the", "boy", "saw", "Anna"], repeat=4):
        expected = sum(-100 if part.unknown else part.score for part in plain.explain(words))
        assert floored.score(words) == approx(expected)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("search = stack", "line 10: 'search = stack' is not supported"),
        ("tm = moses -owner pt -maxspan 0 -path rules", "phrase-based"),
        ("tm = thrax pt 12 .", "packed grammar"),
        ("tm = thrax -owner pt -path rules", "needs a -maxspan"),
        ("segment-oovs = true", "segment-oovs"),
        ("feature-function = TargetBigram", "TargetBigram"),
        ("feature-function = WordPenalty -scale 2", "'-scale 2' is not supported"),
        ("lm = kenlm lm", "expected lm = TYPE"),
        ("oov-list = N 0.5 V", "a label and its probability"),
        ("oov-list = N -0.5", "not its log"),
        ("lm_0 much", "line 10: .*finite number"),
    ],
)
def test_what_cannot_be_obeyed_is_named(joshua, line, cause):
    with pytest.raises(ls.FormatError, match=cause):
        joshua(line)


def test_a_repeated_or_misleading_setting_warns(joshua):
    with pytest.warns(ls.DataWarning, match="line 10: .*set again on line 11"):
        joshua("maxlen = 5\nmaxlen = 6\n")
    with pytest.warns(ls.DataWarning, match="any value switches this on"):
        assert joshua("lowercase = false\n").translate("CHAT").best.text == "cat"
