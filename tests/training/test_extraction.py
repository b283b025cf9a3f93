"""Both kinds of rules, against the plain extractor and against cdec's."""

import lzma
import pickle
import re
from collections import defaultdict
from math import log10

import bitexts
import plain_extractor as plain
import pytest
from bitexts import SplittingParser, read_rules, save
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch.training import Extractor, Limits
from lmsearch.training.bitexts import CONVINCING_PAIRS
from lmsearch.training.treebank import binary_tree

AWKWARD = ["[X]", "|||", "<s>", "[X,1]", "(", "<unk>", "a\u00a0b"]
WEIGHTS = {"LanguageModel": 1, "EgivenFCoherent": -1, "CountEF": 0.3, "PassThrough": -2}


def rules_of(extractor, sentences, folder, **options):
    extractor.save_rules(folder / "rules", sentences, **options)
    lines = (folder / "rules").read_text("utf-8").splitlines()
    return read_rules(line for line in lines if "lmsearch:max-span" not in line)


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for key, (features, links) in expected.items():
        assert found[key] == (approx(features, abs=2e-5), links), key


def edges_of(forest):
    def spelled(side):
        return [(item.label, item.span) if isinstance(item, ls.Cell) else item for item in side]

    return sorted(
        repr((cell.span, spelled(e.source), spelled(e.target), e.alignment, *e.features.items()))
        for cell in forest.cells
        for e in cell.edges
    )


@given(bitexts.bitexts(), bitexts.sentences("abcd"), bitexts.limits)
def test_hierarchical_rules_are_those_of_every_phrase_pair(folder, bitext, new, limits):
    extractor = Extractor(*save(bitext, folder), limits=limits)
    for sentence in (bitext[0][0], new):
        expected = plain.hierarchical_rules(bitext, sentence, limits)
        assert_same(rules_of(extractor, [sentence], folder), expected)


@given(bitexts.bitexts(), bitexts.sentences("abcd"), bitexts.limits, st.integers(0, 9))
def test_tree_rules_are_those_of_every_fragment(folder, bitext, new, limits, salt):
    parser = SplittingParser(salt)
    extractor = Extractor(*save(bitext, folder), parser=parser, limits=limits)
    trees = [binary_tree(parser.parse(source)) for source, _, _ in bitext]
    for sentence in (bitext[0][0], new):
        expected = plain.tree_rules(bitext, trees, binary_tree(parser.parse(sentence)), limits)
        assert_same(rules_of(extractor, [sentence], folder), expected)


@given(bitexts.sentences(), st.integers(0, 99))
def test_a_binary_tree_keeps_every_span_and_is_its_own_binary_tree(words, salt):
    tree = SplittingParser(salt).parse(words)
    binary = binary_tree(tree)
    spans = {bracket[1:] for bracket in binary.brackets}
    assert len(spans) == len(binary.brackets) == len(words) - 1
    assert spans >= {(start, stop) for _, start, stop in tree.brackets if stop - start > 1}
    assert binary_tree(binary) == binary == ls.Tree.parse(str(binary))


@settings(max_examples=settings().max_examples // 3)
@given(bitexts.bitexts(), st.sampled_from([None, SplittingParser()]))
def test_a_forest_has_the_edges_that_the_saved_rules_give(folder, bitext, parser):
    extractor = Extractor(*save(bitext, folder), parser=parser)
    sentences = [source for source, _, _ in bitext[:2]] + [("d", *bitext[0][0])]
    extractor.save_rules(folder / "rules", sentences)
    if lines := (folder / "rules").read_text().splitlines():
        grammar, batch = ls.Grammar.from_rules(lines), extractor.parse_batch(sentences, threads=2)
        trees = extractor.source_trees(sentences) if parser else [None] * len(sentences)
        for sentence, tree, forest in zip(sentences, trees, batch, strict=True):
            expected = edges_of(grammar.parse(sentence, 15, tree=tree))
            assert edges_of(forest) == edges_of(extractor.parse(sentence)) == expected


@settings(max_examples=settings().max_examples // 2)
@given(bitexts.bitexts(), st.integers(1, 4), st.sampled_from([None, SplittingParser()]))
def test_a_sample_is_some_of_the_occurrences(folder, bitext, samples, parser):
    paths, sentences = save(bitext, folder), [bitext[0][0]]
    whole, sampled = (
        rules_of(Extractor(*paths, parser=parser, limits=Limits(samples=n)), sentences, folder)
        for n in (10**6, samples)
    )
    most = log10(1 + samples) + 1e-5
    for key, (features, _) in sampled.items():
        assert features["CountEF"] <= whole[key][0]["CountEF"]
        assert features["SampleCountF"] == approx(
            min(whole[key][0]["SampleCountF"], most), abs=2e-5
        )
    for key, rule in whole.items():
        assert rule[0]["SampleCountF"] > most or sampled[key] == rule


def test_a_sample_is_spread_over_the_bitext(tmp_path):
    bitext = [("a", target, [(0, 0)]) for target in "x" * 500 + "y" * 300 + "z" * 200]
    extractor = Extractor(*save(bitext, tmp_path), limits=Limits(samples=100))
    counts = [10 ** f["CountEF"] - 1 for f, _ in rules_of(extractor, ["a"], tmp_path).values()]
    assert sorted(counts) == approx([20, 30, 50], abs=2.1)


def test_where_cdec_did_not_sample_it_has_the_same_rules_and_values(data, tmp_path):
    """The thorough profile compares all 200 sentences."""

    def unsampled(rules):
        return {key: values for key, (values, _) in rules.items() if values["SampleCountF"] < 2.478}

    def fits(source):
        """cdec also looks up what covers 16 words of the input, which no rule may."""
        core = plain.core_of(source)
        parts = (r"(?:\S+ )+?" if isinstance(w, int) else f"{re.escape(w)} " for w in core)
        return any(map(re.compile("".join(parts)).match, windows[core[0]]))

    sentences = (data / "captions/dev.en").read_text("utf-8").splitlines()
    sentences, windows = sentences[: settings().max_examples // 10], defaultdict(list)
    for words in map(str.split, sentences):
        for start, word in enumerate(words):
            windows[word].append(" ".join(words[start : start + 15]) + " ")
    extractor = Extractor(*(data / f"multi30k/train.{name}.xz" for name in ("en", "de", "align")))
    ours, known = unsampled(rules_of(extractor, sentences, tmp_path)), {*windows, "[X,1]", "[X,2]"}
    with lzma.open(data / "captions/dev.scfg.xz", "rt", encoding="utf-8") as lines:
        near = (line for line in lines if known.issuperset(line.split("|||")[1].split()))
        theirs = unsampled(read_rules(near))
    assert len(ours) > 10_000
    for key, values in ours.items():
        names = {*values, *theirs[key]} - {"UnalignedF", "UnalignedE"}
        assert all(abs(values.get(n, 0) - theirs[key].get(n, 0)) < 0.00052 for n in names), key
    assert not any(map(fits, {source for source, _ in theirs.keys() - ours.keys()}))


@pytest.mark.parametrize("parser", [None, SplittingParser()], ids=["hierarchical", "trees"])
class TestBothKinds:
    def test_any_token_is_a_word(self, parser, tmp_path, tiny_lm):
        links = [(n, n) for n in range(len(AWKWARD))]
        paths = save([(AWKWARD, AWKWARD[::-1], links)] * CONVINCING_PAIRS, tmp_path)
        extractor = Extractor(*paths, parser=parser)
        best = ls.decode(extractor.parse(AWKWARD), tiny_lm, WEIGHTS | {"PassThrough": -999}).best
        assert (best.words, best.alignment) == (tuple(AWKWARD[::-1]), tuple(links))

        with pytest.warns(ls.DataWarning, match=r"left out \d+ rules with words such as"):
            extractor.save_rules(tmp_path / "rules", [AWKWARD])
        tree = parser and extractor.source_trees([AWKWARD])[0]
        forest = ls.Grammar.load(tmp_path / "rules").parse(AWKWARD, 15, tree=tree)
        words = [e for cell in forest.cells for e in cell.edges if "CountEF" in e.features]
        found = {(e.source[0], e.target[0]) for e in words if len(e.source) == 1}
        assert (
            {("<s>", "("), ("(", "<s>")} <= found <= set(zip(AWKWARD, AWKWARD[::-1], strict=True))
        )

    def test_any_sentence_is_translated(self, parser, toy_bitext, toy_lm):
        forests = Extractor(*toy_bitext, parser=parser).parse_batch(["", "zut", "le chat zut"])
        texts = [ls.decode(forest, toy_lm, WEIGHTS).best.text for forest in forests]
        assert texts == ["", "zut", "the cat zut"]

    def test_threads_and_pickling_change_no_rule(self, parser, toy_bitext, tmp_path):
        extractor, lines = Extractor(*toy_bitext, parser=parser), toy_bitext[0].read_text("utf-8")
        extractor.save_rules(tmp_path / "one", lines.splitlines(), threads=1)
        pickle.loads(pickle.dumps(extractor)).save_rules(
            tmp_path / "3", lines.splitlines(), threads=3
        )
        assert (tmp_path / "one").read_bytes() == (tmp_path / "3").read_bytes() != b""

    def test_misuse_is_named(self, parser, toy_bitext):
        extractor = Extractor(*toy_bitext, parser=parser)
        with pytest.raises(ls.InputError, match="the tree is not this sentence's: word 2"):
            extractor.parse("le chat", tree="(NP (D le) (N chien))")
        with pytest.raises(ls.InputError, match="a tree for each of 2 sentences"):
            extractor.parse_batch(["le", "chat"], trees=[None])
        with pytest.raises(ls.LimitError, match="1,001 words"):
            extractor.parse(["le"] * 1001)
        with pytest.raises(TypeError, match="several sentences"):
            extractor.parse_batch("le chat")


def test_the_weight_of_a_label_that_a_tree_lacks_gets_no_warning(toy_bitext, toy_lm):
    forest = Extractor(*toy_bitext, parser=SplittingParser()).parse(
        "zut zut", tree="(C (D zut) (D zut))"
    )
    assert ls.decode(forest, toy_lm, WEIGHTS | {"PassThrough:A": 1}).best.text == "zut zut"


@pytest.mark.parametrize(
    "options", [{"max_span": 0}, {"max_span": 101}, {"max_symbols": 11}, {"max_gaps": -1}]
)
def test_limits_are_checked(options):
    with pytest.raises(ls.InputError, match=next(iter(options))):
        Limits(**options)


def test_a_tree_rule_from_a_file_keeps_its_source_and_alignment(tiny_lm):
    rules = ["(NP [N] (A noir)) ||| black [1] ||| F=1 ||| 1-0", "(N chat) ||| cat ||| F=1 ||| 0-0"]
    tree = "(S (D le) (NP (N chat) (A noir)))"
    forest = ls.Grammar.from_rules(rules).parse("le chat noir", tree=tree)
    best = ls.decode(forest, tiny_lm, {"LanguageModel": 0, "F": 1}).best
    assert (best.text, best.alignment) == ("le black cat", ((0, 0), (1, 2), (2, 1)))
    assert best.tree.children[1].source[1] == "noir"
    with pytest.warns(ls.DataWarning, match="line 2: what follows the features is ignored"):
        ls.Grammar.from_rules([rules[0], "(N chat) ||| cat ||| F=1 ||| 1-0"])
