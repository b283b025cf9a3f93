"""A `moses.ini` gives the translations and scores of Moses's chart decoder."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls

LN_10 = math.log(10)
GLUE = """<s> [X] ||| <s> [S] ||| 1 |||
[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0
[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 2.718 ||| 0-0 1-1
"""
RULES = """le [X] ||| the [X] ||| 0.5 0.25 ||| 0-0
chat [X] ||| cat [X] ||| 0.5 1 ||| 0-0
noir [X] ||| black [X] ||| 1 1 ||| 0-0
[X][X] noir [X] ||| black [X][X] [X] ||| 1 0.5 ||| 0-1 1-0
"""
INI = """# A comment
[input-factors]
0
[mapping]
0 T 0
1 T 1
[search-algorithm]
3  # The chart
[inputtype]
3
[cube-pruning-pop-limit]
1000
[max-chart-span]
20
1000
[feature]
KENLM factor=0 order=3 path=lm
WordPenalty
UnknownWordPenalty
PhraseDictionaryMemory input-factor=0 output-factor=0 path=rules num-features=2 table-limit=20
PhraseDictionaryMemory path=glue
[weight]
KENLM0= 0.5
WordPenalty0= -0.25
PhraseDictionaryMemory0= 0.2 0.3
PhraseDictionaryMemory1= -0.1
"""


@pytest.fixture
def moses(configured):
    """Loads `INI` after some replacements, and with more lines."""

    def moses(more="", *, changes=(), rules=RULES, glue=GLUE, **files):
        text = INI
        for old, new in dict(changes).items():
            assert old in text
            text = text.replace(old, new)
        return configured(text + more, rules=rules, glue=glue, **files)

    return moses


def test_features_without_names_keep_their_weights(moses, tiny_lm):
    config = moses()
    best = config.translate("le chat noir").best
    features = {"KENLM0": LN_10 * tiny_lm.score("the black cat"), "WordPenalty0": -5}
    features |= {"PhraseDictionaryMemory0_0": math.log(0.25)}
    features |= {"PhraseDictionaryMemory0_1": math.log(0.125)}
    features |= {"PhraseDictionaryMemory1": 2 * math.log(2.718)}
    assert (config.format, best.text, best.features) == ("moses", "the black cat", approx(features))
    weights = 0.5, -0.25, 0.2, 0.3, -0.1
    assert best.score == approx(sum(w * v for w, v in zip(weights, features.values(), strict=True)))


@pytest.mark.parametrize("name", ["PhraseDictionaryMemory0", "rules"])
def test_weights_load_gives_a_grammar_the_same_scores(moses, tiny_lm, name):
    changes = {"PhraseDictionaryMemory0": name, "KENLM0= 0.5": "KENLM0= 0.5 -2"}
    changes["path=lm"] = "path=lm oov-feature=1"
    if name == "rules":  # The glue is then the first table with no name.
        changes |= {"path=rules": "path=rules name=rules", "Memory1=": "Memory0="}
    expected = moses(changes=changes).translate("le chat Anna").best
    weights = ls.Weights.load("config", format="moses")
    forest = ls.Grammar.load("rules", format="moses").parse("le chat Anna")
    assert ls.decode(forest, tiny_lm, weights).best.score == approx(expected.score)
    assert (weights["LM0_oov"], weights["TranslationModel0_1"]) == (-2, 0.3)


def test_named_features_and_several_models(moses, tiny_lm):
    more = "[feature]\nKENLM name=Other path=lm oov-feature=1\nPhrasePenalty name=Rules\n"
    more += "[weight]\nOther= 0.125 -3\nRules= 2\n"
    changes = {"\nWordPenalty\n": "\nWordPenalty name=Words\n", "WordPenalty0": "Words"}
    plain, named = (c.translate("chat Anna").best for c in (moses(), moses(more, changes=changes)))
    log_prob = LN_10 * tiny_lm.score("cat Anna")
    added = {"Other": log_prob, "Other_oov": 1, "Rules": 6, "Words": -4}
    kept = {name: value for name, value in plain.features.items() if name != "WordPenalty0"}
    assert named.features == approx(kept | added)
    assert named.score == approx(plain.score + 0.125 * log_prob - 3 + 12)


def test_a_missing_weight_is_one_and_sparse_ones_have_a_file(moses):
    rules = "chat [X] ||| cat [X] ||| 1 1 ||| 0-0 ||| ||| rare 2"
    with pytest.warns(ls.DataWarning, match="WordPenalty0 has no .weight"):
        config = moses(
            "[weight-file]\nsparse\n",
            changes={"WordPenalty0= -0.25": ""},
            rules=rules,
            sparse="PhraseDictionaryMemory0_rare 7\n",
        )
    before = moses(rules=rules).translate("chat").best.score
    assert config.translate("chat").best.score == approx(before - 3 * 1.25 + 14)


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ("1\n1\n9", {"cat black"}),
        ("2\n1\n9", {"cat black", "black cat"}),
        ("1\n2\n0", {"cat black", "dark"}),
        ("2\n2\n3", set()),  # The glue's span counts the markers.
    ],
)
def test_each_table_has_its_own_span_limit(moses, scores, spans, expected):
    changes = {"20\n1000": spans, "1 T 1": "1 T 1\n2 T 2", "Memory1= -0.1": "Memory1= 1\nB= 1"}
    changes["PhraseDictionaryMemory path"] = (
        "PhraseDictionaryMemory name=B path=second\nPhraseDictionaryMemory path"
    )
    config = moses(changes=changes, second="chat noir [X] ||| dark [X] ||| 0.5 |||")
    assert set(scores(config, "chat noir")) == expected


TARGETS = st.lists(st.sampled_from(["the", "cat", "black", "dark"]), min_size=1, max_size=2)
RIVALS = st.tuples(st.sampled_from(["a", "b", "a b"]), TARGETS, st.sampled_from("XYZ"))


@settings(max_examples=40)
@given(st.lists(RIVALS, min_size=1, max_size=10), st.integers(1, 3))
def test_a_table_limit_keeps_the_best_of_each_source_side(moses, tiny_lm, rivals, limit):
    def estimate(number):
        words = rivals[number][1]
        log_prob = LN_10 * tiny_lm.score(words, bos=False, eos=False)
        return 0.5 * log_prob + 0.25 * len(words) + 0.2 * math.log(1 / (number + 1))

    def derivations(numbers, limit):
        rules = "".join(
            f"{source} [X] ||| {' '.join(words)} [{label}] ||| {1 / (number + 1)} 1 |||\n"
            for number in numbers
            for source, words, label in [rivals[number]]
        )
        glue = GLUE + "".join(GLUE.splitlines(True)[2].replace("[X][X]", f"[X][{x}]") for x in "YZ")
        config = moses(changes={"limit=20": f"limit={limit}"}, rules=rules, glue=glue)
        found = config.translate("a b", ls.Exhaustive()).kbest(1000)
        return sorted((round(each.score, 4), each.text) for each in found)

    ranked = sorted(range(len(rivals)), key=estimate, reverse=True)
    sides = ([n for n in ranked if rivals[n][0] == source] for source in ("a", "b", "a b"))
    kept = [number for side in sides for number in side[:limit]]
    assert derivations(range(len(rivals)), limit) == derivations(kept, 0)


def test_unknown_words_take_the_listed_labels(moses, scores):
    rules = "le [X][N] [X] ||| the [X][N] [X] ||| 1 1 ||| 1-1\nchat [X] ||| cat [V] ||| 1 1 |||"
    config = moses("[unknown-lhs]\nlabels\n", rules=rules, labels="V 0.75\nN 0.25\n")
    best = config.translate("le Anna").best
    assert (best.text, best.features["UnknownWordPenalty0"]) == ("the Anna", approx(math.log(0.25)))
    assert scores(config, "le chat") == {}  # A word with a rule is never unknown.
    always = moses("[unknown-lhs]\nlabels\n[always-create-direct-transopt]\ntrue\n", rules=rules)
    assert set(scores(always, "le chat")) == {"the chat"}
    assert moses().translate("Anna").best.features["UnknownWordPenalty0"] == -100


def test_unknown_words_can_be_dropped_unless_they_have_a_digit(moses):
    best = moses("[drop-unknown]\n1\n").translate("Anna chat B52").best
    assert (best.text, best.features["UnknownWordPenalty0"]) == ("cat B52", -200)


def test_any_label_can_be_the_sentence_and_any_table_can_hold_glue(moses, scores):
    whole = "<s> chat </s> [X] ||| <s> {} </s> [{}] ||| 1 1 |||\n"
    config = moses(rules=RULES + whole.format("dark", "A") + whole.format("black", "B"))
    assert set(scores(config, "chat")) == {"cat", "dark", "black"}


def test_unary_rules_are_never_used(moses, scores):
    rules = RULES + "[X][X] [X] ||| dark [X][X] [X] ||| 1 1 ||| 0-1\n"
    with pytest.warns(ls.DataWarning, match="rules, line 5: .* one gap is never used"):
        assert set(scores(moses(rules=rules), "chat")) == {"cat"}


def test_source_labels_bar_no_rule_but_those_of_gaps_part_the_table_limit(moses, scores):
    rules = "chat [N] ||| cat [X] ||| 1 1 |||\nchat [V] ||| dark [X] ||| 1e-9 1e-9 |||\n"
    rules += "le [N][X] [NP] ||| the [N][X] [X] ||| 1 1 ||| 1-1\n"
    rules += "le [V][X] [NP] ||| [V][X] the [X] ||| 1 1 ||| 1-0\n"
    with pytest.warns(ls.DataWarning, match="source labels bar no rule"):
        config = moses(changes={"limit=20": "limit=1"}, rules=rules)
    line = 'le <tree label="A"> chat </tree>'
    assert set(scores(config, line)) == {"the cat", "cat the", "le cat"}


@pytest.mark.parametrize(
    ("line", "plain"),
    [
        ('<tree label="NP"> le <tree label="N">chat</tree></tree>', "le chat"),
        ('le chat <tree label="NP" span="0-1"/>', "le chat"),
        ('<seg id="4"> le|D chat|N </seg>', "le chat"),
        ("<b> le </b> < chat", "le < chat"),
    ],
)
def test_tags_and_factors_are_no_words(moses, scores, line, plain):
    assert scores(moses(), line) == scores(moses(), plain)
    assert len(moses().translate(plain).best.words) == len(plain.split())


def test_odd_tags(moses):
    config = moses()
    assert config.translate("le <unk>").best.text == "the <unk>"
    with pytest.raises(ls.InputError, match="<tree> is never closed"):
        config.parse('<tree label="N"> chat')
    with pytest.raises(ls.InputError, match="translation= is not supported"):
        config.parse('<n translation="dog"> chat </n>')
    assert (
        moses(changes={"[inputtype]\n3": ""}).translate("<b> le </b>").best.text == "<b> the </b>"
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("3  #", "1 #", "line 8: .*search-algorithm. 1.* phrase-based"),
        ("[search-algorithm]\n3", "", "phrase-based"),
        ("[input-factors]\n0", "[input-factors]\n0\n1", "input-factors. 1' is not supported"),
        ("output-factor=0", "output-factor=0,1", "output-factor=0,1' is not supported"),
        ("1 T 1", "0 G 0", "0 G 0.* factors"),
        ("1 T 1", "", r"1 path\(s\) are given for 2 table"),
        ("[inputtype]\n3", "[inputtype]\n2", "inputtype. 2"),
        ("[weight]", "[minimum-bayes-risk]\n1\n[weight]", "minimum-bayes-risk"),
        ("[weight]", "[ttable-file]\n6 0 0 2 rules\n[weight]", "convert-moses-ini"),
        ("[weight]", "LexicalReordering path=x\n[weight]", "LexicalReordering' is not supported"),
        ("Memory path", "OnDisk path", "OnDisk.* as PhraseDictionaryMemory"),
        ("KENLM ", "IRSTLM ", "IRSTLM.* as KENLM"),
        ("path=lm", "", "it needs a path"),
        ("path=glue", "path=lost", "line 21: .*there is no file .*lost"),
        ("path=glue", "path=glue name=KENLM0", "two features are named KENLM0"),
        ("limit=20", "limit=many", "table-limit=many': expected a whole number"),
        ("0.2 0.3", "0.2", "line 25: .*has 2 value"),
        ("0.2 0.3", "0.2 x", "line 25: .*finite number"),
    ],
)
def test_what_cannot_be_obeyed_is_named(moses, old, new, cause):
    with pytest.raises(ls.FormatError, match=cause):
        moses(changes={old: new})


def test_tables_that_do_not_fit_are_named(moses):
    with pytest.raises(ls.FormatError, match="rules, line 1: the rule has 1 scores, but its table"):
        moses(rules=GLUE)
    with pytest.raises(ls.FormatError, match="no table has glue"):
        moses(glue="a [X] ||| b [X] ||| 1 |||")


def test_srilm_has_an_order_and_a_floor(moses):
    arpa = "\\data\\\nngram 1=3\nngram 2=1\n\\1-grams:\n-99 <s> -2\n-1 </s>\n-3 cat -4\n"
    arpa += "\\2-grams:\n-0.5 <s> cat\n\\end\\\n"
    for order, expected in ((2, -1.5 * LN_10 - 100), (1, -4 * LN_10 - 100)):
        with pytest.warns(ls.DataWarning, match="<unk> is missing"):
            config = moses(changes={"KENLM": "SRILM", "order=3": f"order={order}"}, lm=arpa)
        assert config.translate("chat Anna").best.features["SRILM0"] == approx(expected)


def test_weights_in_the_configuration_win_over_its_file(moses):
    config = moses("[weight-file]\nfiled\n", filed="WordPenalty0 7\n")
    assert config.weights == moses().weights
