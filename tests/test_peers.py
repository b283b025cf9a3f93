"""Agreement with what KenLM, cdec and lazy printed for the same inputs."""

import csv

import pytest
from pytest import approx

import lmsearch as ls
from lmsearch.testing import rescore


def table(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def grammar(data):
    return ls.Grammar.load(data / "captions/test.scfg.xz")


@pytest.fixture(scope="module")
def weights(data):
    return ls.Weights.load(data / "captions/weights")


@pytest.fixture(scope="module")
def small_lm(data):
    return ls.load(data / "arpa/lmplz.arpa")


@pytest.mark.parametrize("name", ["lmplz", "lmplz-pruned", "irstlm", "sphinx"])
def test_scores_match_kenlm(data, name):
    lm = ls.load(data / f"arpa/{name}.arpa")
    expected = [float(row[name]) for row in table(data / "arpa/queries.kenlm.tsv")]
    assert [lm.score(line) for line in lines(data / "arpa/queries.txt")] == approx(
        expected, abs=1e-4
    )


def test_derivation_counts_match_cdec(data, grammar):
    counts = [grammar.parse(s, 15).count_derivations() for s in lines(data / "captions/test.en")]
    expected = [float(row["derivations"]) for row in table(data / "captions/test.forests.tsv")]
    assert counts == approx(expected, rel=1e-5)


@pytest.mark.parametrize("search", [ls.Incremental(3000), ls.CubePruning(3000)], ids=str)
def test_five_best_match_lazy(data, small_lm, weights, search):
    records = [line.split(" ||| ") for line in lines(data / "captions/graphs.small-lm.5best.txt")]
    for number in "012":
        forest = ls.Forest.load(data / "captions/graphs" / number)
        found = ls.decode(forest, small_lm, weights, search).kbest(5)
        expected = [record for record in records if record[0] == number]
        for derivation, (_, text, features, score) in zip(found, expected, strict=True):
            values = {name: float(v) for name, v in (f.split("=") for f in features.split())}
            assert derivation.text == text.strip()
            assert derivation.score == approx(float(score), abs=1e-4)
            assert derivation.features == approx(values, abs=1e-3)


@pytest.mark.parametrize("search", [ls.Incremental(3000), ls.CubePruning(10_000)], ids=str)
def test_twenty_captions_match_cdec(data, grammar, small_lm, weights, search):
    rows = table(data / "captions/test20.small-lm.best.tsv")
    for sentence, row in zip(lines(data / "captions/test.en")[:20], rows, strict=True):
        best = ls.decode(grammar.parse(sentence, 15), small_lm, weights, search).best
        assert best.score == approx(float(row["score"]), abs=2e-3)
        assert best.score == approx(rescore(best, small_lm, weights), abs=1e-4)


def test_a_caption_scores_higher_in_lazys_format_by_its_markers(
    grammar, small_lm, weights, tmp_path
):
    forest = grammar.parse("a man runs .", 15)
    forest.save(tmp_path / "0", format="lazy")
    ours, lazys = (
        ls.decode(f, small_lm, weights, ls.Incremental(1000)).best
        for f in (forest, ls.Forest.load(tmp_path / "0"))
    )
    assert lazys.text == ours.text
    assert lazys.score - ours.score == approx(0.7991, abs=1e-4)


@pytest.fixture(scope="module")
def captions_model(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("captions") / "de.lms"
    summaries = ls.estimate(data / "multi30k/lm-text.de.xz", 5, path, rest="lower", memory="100M")
    return path, summaries


def test_the_captions_model_matches_lmplz(data, captions_model):
    path, summaries = captions_model
    assert [(s.ngrams, s.discounts) for s in summaries] == [
        (49_222, approx((0.698308, 1.0493, 1.392), abs=1e-5)),
        (309_546, approx((0.768042, 1.10509, 1.34657), abs=1e-5)),
        (719_544, approx((0.833588, 1.15917, 1.43995), abs=1e-5)),
        (1_063_773, approx((0.890386, 1.23458, 1.41149), abs=1e-5)),
        (1_224_842, approx((0.908104, 1.21305, 1.31112), abs=1e-5)),
    ]
    lm, sentences = ls.load(path), lines(data / "multi30k/test2016.de")
    rows = [line.split() for line in lines(data / "multi30k/test2016.de.kenlm.tsv")]
    scores = lm.score_batch(sentences)
    assert scores.tolist() == approx([float(score) for score, _ in rows], abs=1e-3)
    unknown = [sum(word.unknown for word in lm.explain(sentence)) for sentence in sentences]
    assert unknown == [int(count) for _, count in rows]
    assert 10 ** (-scores.sum() / len(lm.encode(sentences))) == approx(43.0891, abs=1e-4)


@pytest.mark.parametrize("rest", ["plain", "lower"])
def test_fragments_match_kenlm(data, captions_model, rest):
    lm = ls.load(captions_model[0], rest=rest)
    rows = table(data / "multi30k/fragments.kenlm.tsv")
    assert len(rows) == 500
    for row in rows:
        fragment = lm.fragment(row["fragment"])
        assert fragment.score == approx(float(row[rest]), abs=1e-3)
        assert len(fragment.state.left) <= int(row["left"])
        assert len(fragment.state.right) <= int(row["right"])


def test_a_cdec_configuration_gives_cdecs_scores(command, data, write):
    captions = data / "captions"
    config = write(
        f"formalism=scfg\ngrammar={captions}/test.scfg.xz\nweights={captions}/weights\n"
        f"feature_function=KLanguageModel {data}/arpa/lmplz.arpa\nfeature_function=WordPenalty\n"
        "add_pass_through_rules=true\nscfg_max_span_limit=15\n"
    )
    text = "\n".join(lines(captions / "test.en")[:20])
    printed = command("decode", "--config", config, "--kbest", 1, "--beam", 6000, stdin=text).stdout
    found = [float(line.split()[-1]) for line in printed.splitlines()]
    rows = table(captions / "test20.small-lm.best.tsv")
    assert found == approx([float(row["score"]) for row in rows], abs=2e-3)
