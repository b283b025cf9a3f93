"""Joshua's and Moses's files and conventions, and per-sentence grammars."""

import csv
import math

import pytest
from pytest import approx

import lmsearch as ls
from lmsearch.testing import brute_force, rescore

SENTENCE = "le chat noir de Anna"


def translations(samples, lm, dialect, **options):
    grammar = ls.Grammar.load(samples / f"{dialect}.rules", format=dialect, **options)
    weights = ls.Weights.load(samples / f"{dialect}.weights", format=dialect)
    return ls.decode(grammar.parse(SENTENCE), lm, weights, ls.Exhaustive()).kbest(6, unique=True)


@pytest.mark.parametrize("glue_file", [False, True])
@pytest.mark.parametrize("dialect", ["joshua", "moses"])
def test_one_model_in_three_dialects(samples, tiny_lm, dialect, glue_file):
    expected = translations(samples, tiny_lm, "cdec")
    found = translations(
        samples, tiny_lm, dialect, glue=samples / f"{dialect}.glue" if glue_file else True
    )
    # Two markers count as words, and the first piece is glued too.
    shift = 2 * 0.5 / math.log(10) - 0.1
    assert {d.text: d.score for d in found} == approx(
        {d.text: d.score + shift for d in expected}, abs=1e-5
    )


def test_features_have_each_decoders_names_and_scales(samples, tiny_lm, tmp_path):
    log_prob = tiny_lm.score("the cat Anna")
    expected = {
        "joshua": {"tm_pt_0": math.log(0.4), "PhrasePenalty": 2, "tm_glue_0": 3, "OOVPenalty": -100}
        | {"lm_0": log_prob, "lm_0_oov": 1, "WordPenalty": -5 / math.log(10)},
        "moses": {"TranslationModel0": math.log(0.4), "TranslationModel1": 3 * 0.999896}
        | {"PhrasePenalty0": 8, "UnknownWordPenalty0": -100, "LM0_oov": 1}
        | {"LM0": log_prob * math.log(10), "WordPenalty0": -5},
    }
    for dialect, features in expected.items():
        weights = ls.Weights.load(samples / f"{dialect}.weights", format=dialect)
        ls.Grammar.load(samples / f"{dialect}.rules", format=dialect).parse("le chat Anna").save(
            tmp_path / "f"
        )
        best = ls.decode(ls.Forest.load(tmp_path / "f"), tiny_lm, weights).best
        assert best.features == approx(features, abs=1e-5)
        assert best.score == approx(rescore(best, tiny_lm, weights, conventions=dialect))
        assert best.tree.span == (0, 3)


def test_moses_passes_through_only_what_no_rule_covers(samples):
    counts = [
        ls.Grammar.load(samples / f"{dialect}.rules", format=dialect)
        .parse("chat <s>")
        .count_derivations()
        for dialect in ("joshua", "moses")
    ]
    assert counts == [2, 1]


def test_moses_target_syntax_scores_and_sparse_features(write, tiny_lm):
    rules = "a [X] ||| cat [N] ||| 0 1 ||| 0-0 ||| 1 1 1 ||| rare 2\n"
    rules += "[X][N] b [X] ||| the [X][N] [S] ||| 1 1 ||| 0-1\n"
    forest = ls.Grammar.load(write(rules), format="moses").parse("a b")
    best = ls.decode(forest, tiny_lm, {"LM0": 1}).best
    assert (best.text, best.tree.label) == ("the cat", "Q")
    assert (best.features["TranslationModel0_0"], best.features["TranslationModel0_rare"]) == (
        -100,
        2,
    )


def test_dense_weights_and_configuration_files(write):
    moses = "[distortion-limit]\n6\n[weight]\nLM0= 0.5 -1\nTranslationModel0= 0.1 0.2 0.3\n"
    dense = {f"TranslationModel0_{n}": (n + 1) / 10 for n in range(3)}
    assert ls.Weights.load(write(moses)) == {"LM0": 0.5, "LM0_oov": -1, **dense}
    joshua = "tm = thrax -owner pt\npop-limit = 100\nlm_0 1.5\n"
    assert ls.Weights.load(write(joshua), format="joshua") == {"lm_0": 1.5}


@pytest.mark.parametrize("named", ["cdec", "joshua", "moses"])
@pytest.mark.parametrize("written", ["cdec", "joshua", "moses"])
def test_another_dialect_than_the_one_named_is_reported(command, samples, named, written):
    options = ["--lm", samples / "tiny.arpa", "--weights", samples / f"{written}.weights"]
    options += ["--grammar", samples / f"{written}.rules", "--format", named]
    done = command("decode", *options, stdin="le chat noir", status=int(named != written))
    assert f"--format {written}" in done.stderr or done.stdout == "the black cat\n"


@pytest.mark.parametrize(
    ("named", "written"),
    [
        ("cdec", "moses"),
        ("joshua", "moses"),
        ("joshua", "cdec"),
        ("moses", "cdec"),
        ("moses", "joshua"),
    ],
)
def test_the_rules_alone_show_the_dialect(samples, named, written):
    with pytest.raises(ls.FormatError, match=f"--format {written}"):
        ls.Grammar.load(samples / f"{written}.rules", format=named)


def test_joshuas_weights_show_what_its_rules_cannot(samples, tiny_lm):
    forest = ls.Grammar.load(samples / "joshua.rules").parse("chat")
    with pytest.warns(ls.DataWarning, match="--format joshua"):
        ls.decode(forest, tiny_lm, ls.Weights.load(samples / "joshua.weights"))


@pytest.mark.parametrize(
    "rule",
    [
        "a [X] ||| b [X] ||| -0.5 ||| 0-0",
        "a [X] ||| b [X] ||| 0.5 0.5 ||| 0-0",
        "[X][X] a [X] ||| [X][X] [X] ||| 0.5 |||",
        "[X][X] a [X] ||| [X][X] [X] ||| 0.5 ||| 0-7",
        "a [X] ||| b <s> [X] ||| 0.5",
        "le chat ||| the cat ||| 0.5 ||| 0-0",
    ],
)
def test_a_malformed_moses_rule_names_its_line(write, rule):
    with pytest.raises(ls.FormatError, match="line 2"):
        ls.Grammar.load(write(f"a [X] ||| b [X] ||| 1\n{rule}\n"), format="moses")


@pytest.mark.parametrize(
    "more",
    ["[X] ||| chat ||| dark ||| F=1\n[X] ||| le chat ||| cat", "[X] ||| [S] noir ||| black [1]"],
)
def test_more_rules_equal_one_file_of_them_all(samples, write, tiny_lm, more):
    base, extra = ls.Grammar.load(samples / "cdec.rules"), write(more)
    before = base.parse(SENTENCE).count_derivations()
    grammars = base.with_rules(extra), ls.Grammar.load([samples / "cdec.rules", extra])
    one, other = (
        ls.decode(g.parse(SENTENCE), tiny_lm, {"LanguageModel": 1}).kbest(9999) for g in grammars
    )
    assert one == other
    assert len(one) > before == base.parse(SENTENCE).count_derivations()


def test_mark_up_names_a_file_only_when_asked(command, samples, write):
    extra = write("[X] ||| chien ||| dark cat ||| Phrase=0")
    options = ["--lm", samples / "tiny.arpa", "--weights", samples / "cdec.weights", "--kbest", 1]
    options += ["--grammar", samples / "cdec.rules"]
    text = f'<seg id="s7" grammar="{extra}"> le chien </seg>\nle chien\n'
    lines = command("decode", *options, "--sentence-grammars", stdin=text).stdout.splitlines()
    assert [line.split(" ||| ")[:2] for line in lines] == [
        ["s7", "the dark cat"],
        ["1", "the chien"],
    ]
    assert "dark" not in command("decode", *options, stdin=text).stdout


@pytest.mark.parametrize(
    ("name", "search"), [("hiero", ls.Incremental(1000)), ("hiero", None), ("samt", None)]
)
def test_the_bengali_scores_equal_cdecs(data, name, search):
    folder = data / "bengali" / name
    grammar = ls.Grammar.load(folder / "grammar.gz", format="joshua", glue=folder / "glue")
    lm, weights = ls.load(folder.parent / "lm.arpa.gz"), ls.Weights.load(folder / "weights")
    sentences = (folder / "input.bn").read_text(encoding="utf-8").splitlines()[:10]
    rows = list(
        csv.DictReader((folder / "best.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    )
    scores = [
        ls.decode(grammar.parse(line, 12), lm, weights, search).best.score for line in sentences
    ]
    assert scores == approx([float(row["score"]) for row in rows[:10]], abs=0.002)


@pytest.mark.parametrize(
    ("dialect", "more"),
    [
        ("cdec", "[Y] ||| Anna ||| dark\n[X] ||| de [Y] ||| [1]"),
        ("joshua", "[Y] ||| Anna ||| dark"),
        ("joshua", "[X] ||| de [OOV,1] ||| [OOV,1] dark"),
        ("moses", "Anna [X] ||| dark [S] ||| 0.5"),
    ],
)
def test_more_rules_can_bring_labels_and_never_reread_a_file(
    samples, write, tiny_lm, dialect, more
):
    first, extra = write((samples / f"{dialect}.rules").read_text(), "first"), write(more)
    whole, base = (ls.Grammar.load(paths, format=dialect) for paths in ([first, extra], first))
    first.unlink()
    one, other = (
        sorted(
            (d.text, sorted(d.features.items()))
            for d in brute_force(g.parse(SENTENCE), tiny_lm, {})
        )
        for g in (whole, base.with_rules(extra))
    )
    assert one == other
    assert len(whole) == len(base.with_rules(extra)) > len(base)


def test_the_goal_is_the_label_that_ends_the_sentence(samples, write):
    glue = write((samples / "joshua.glue").read_text() + "[X] ||| [NP,1] ||| [NP,1] ||| 0\n")
    grammar = ls.Grammar.load(samples / "joshua.rules", format="joshua", glue=glue)
    assert grammar.parse("chat").root.label == "GOAL"


def test_joshuas_weights_under_any_owner_and_spelling(write):
    text = "tm = thrax -owner phrase\ntm_phrase_0=5\ntm_glue_0 2 # a=b\nRare = -1\nlm_order = 3\n"
    expected = {"tm_pt_0": 5, "tm_glue_0": 2, "Rare": -1}
    assert ls.Weights.load(write(text), format="joshua") == expected


@pytest.mark.parametrize(
    ("dialect", "text"),
    [("joshua", "tm_a_0 1\ntm_b_0 1"), ("moses", "TranslationModel0= 1 1\nTranslationModel1= 1 1")],
)
def test_weights_for_several_tables_warn(write, dialect, text):
    with pytest.warns(ls.DataWarning, match="several tables"):
        ls.Weights.load(write(text), format=dialect)


@pytest.mark.parametrize(
    ("dialect", "rule", "piece"),
    [
        ("joshua", "[{}] ||| chat ||| cat ||| 0", "tm_glue_0"),
        ("moses", "chat [X] ||| cat [{}] ||| 1 |||", "TranslationModel1"),
    ],
)
def test_with_target_syntax_a_constituent_can_be_the_sentence(tiny_lm, dialect, rule, piece):
    def pieces(label):
        grammar = ls.Grammar.from_rules(rule.format(label), format=dialect, pass_through=False)
        found = brute_force(grammar.parse("chat"), tiny_lm, {})
        return sorted(round(derivation.features.get(piece, 0)) for derivation in found)

    assert (pieces("X"), pieces("NP")) == ([1], [0, 1])
