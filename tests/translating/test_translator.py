import pickle
import shutil

import pytest
from pytest import approx

import lmsearch as ls
from lmsearch.training import Extractor, System, tune

SENTENCE = "La fille mange un avocat"


class Says:
    def __init__(self, word, name="Says"):
        self.word, self.name = word, name

    def score(self, edge, children):
        return {self.name: edge.target.count(self.word), "Edges": 1}, None


@pytest.fixture(scope="module")
def translator(toy, toy_lm):
    weights = ls.Weights.load(toy / "toy.weights")
    return ls.Translator(ls.Grammar.load(toy / "toy.scfg"), toy_lm, weights)


def test_it_is_parse_and_then_decode(translator, toy_lm):
    expected = ls.decode(translator.grammar.parse(SENTENCE), toy_lm, translator.weights, kbest=5)
    assert translator.translate(SENTENCE, kbest=5).kbest(5) == expected.kbest(5)
    assert translator.models == {"LanguageModel": toy_lm}
    forest = translator.parse(SENTENCE)
    lattice = ls.Lattice([(0, 1, "chat")], 0, 1)
    batch = translator.parse_batch([SENTENCE.split(), forest, "", lattice], threads=2)
    assert [each.source for each in batch] == [SENTENCE, SENTENCE, "", lattice]
    assert batch[1] is forest


def test_replace_leaves_the_original(translator):
    narrow = translator.replace(max_span=1, weights={})
    assert narrow.parse(SENTENCE).edge_count < translator.parse(SENTENCE).edge_count
    assert (narrow.grammar, len(narrow.weights)) == (translator.grammar, 0)
    assert translator.translate(SENTENCE).best.text == "the girl eats an avocado"
    with pytest.raises(TypeError, match="no argument beam"):
        translator.replace(beam=3)


def test_a_parser_and_a_constraint_steer_the_rules(translator):
    class Flat:
        def parse_batch(self, sentences):
            return [
                ls.Tree(words, ["W"] * len(words), [("S", 0, 5), ("A", 1, 4)])
                for words in sentences
            ]

    parsing = translator.replace(parser=Flat())
    [tree] = Flat().parse_batch([SENTENCE.split()])
    sizes = [t.parse(SENTENCE).edge_count for t in (parsing, parsing.replace(constraint="soft"))]
    assert sizes[0] == translator.parse(SENTENCE, tree=tree).edge_count < sizes[1]


def test_models_and_features_can_be_functions_of_the_source(translator, toy_lm):
    seen = []

    def features(source):
        seen.append(source)
        return [Says("lawyer" if "avocat" in source else "dog")]

    weights = {**translator.weights, "Says": 9}
    each = translator.replace(lm=lambda _: toy_lm, features=features, weights=weights)
    assert "lawyer" in each.translate(SENTENCE).best.text
    forests, lm = each.parse_batch([SENTENCE, "chat"]), {"LanguageModel": each.lm}
    references = [each.translate(forest).best.text for forest in forests]
    seen.clear()
    assert tune(forests, references, lm, weights, features=features, iterations=1).bleu == approx(
        100
    )
    rows = ls.compare(forests, lm, weights, features=features, references=references).rows
    assert rows[-1].bleu == approx(100)
    assert seen == [SENTENCE, "chat"] * 2


def test_a_forest_keeps_its_source_when_searched_saved_and_pickled(translator, tmp_path):
    translator.translate(SENTENCE).to_forest().save(tmp_path / "0")
    assert pickle.loads(pickle.dumps(ls.Forest.load(tmp_path / "0"))).source == SENTENCE
    bare = ls.Forest()
    bare.add([ls.Edge("a")])
    with pytest.raises(ls.InputError, match=r"set `forest.source`"):
        ls.decode(bare, lambda _: None, {})


@pytest.mark.parametrize("search", [None, ls.Incremental(), ls.CoarseToFine()])
def test_a_rescored_forest_is_scored_afresh_and_not_twice(translator, toy_lm, tiny_lm, search):
    weights, features = {**translator.weights, "Says": 0.5, "Edges": -0.1}, [Says("girl")]
    forest = translator.parse(SENTENCE)
    rescored = ls.decode(forest, toy_lm, weights, ls.Exhaustive(), features=features).to_forest()
    for lm in (toy_lm, tiny_lm):
        expected = ls.decode(forest, lm, weights, ls.Exhaustive()).best
        found = ls.decode(rescored, lm, {**weights, "Says": 0, "Edges": 0}, search).best
        assert found.score == approx(expected.score, abs=1e-5)
    plain = ls.decode(rescored, None, weights, search).best
    again = ls.decode(rescored, toy_lm, weights, search, features=features).best
    assert again.features["Says"] == plain.features["Says"] == 1
    assert again.features["Edges"] == len(list(walk(again.tree)))


def walk(step):
    yield step
    for child in step.children:
        yield from walk(child)


def test_with_no_grammar_it_rescores_lattices(tiny_lm):
    translator = ls.Translator(None, tiny_lm, {"LanguageModel": 1})
    assert translator.translate(ls.Lattice([(0, 1, "zzz"), (0, 1, "cat")], 0, 1)).best.text == "cat"
    with pytest.raises(ls.InputError, match="only lattices and forests"):
        translator.parse("cat")


def test_rules_in_memory_are_added_as_a_file_is(translator, write):
    rule = "[X] ||| zut ||| darn ||| Phrase=-1"
    for given in (rule, ["# Mine", rule], f"{rule}\n\n", write(rule), str(write(rule))):
        grammar = translator.grammar.with_rules(given)
        assert translator.replace(grammar=grammar).translate("zut").best.text == "darn"


def test_an_extractor_is_a_grammar(samples, tiny_lm):
    translator = ls.Translator(Extractor(samples / "tiny.bitext"), tiny_lm, {"LanguageModel": 1})
    assert translator.translate("le chat noir").best.text == "the black cat"


def test_a_loaded_translator_pickles_with_its_changes(stored, samples, monkeypatch):
    monkeypatch.chdir(samples)
    for loaded in (System.load(stored / "v1.system"), ls.Configuration.load("moses.ini")):
        changed = loaded.replace(max_span=1, weights=dict.fromkeys(loaded.models, 2))
        copy = pickle.loads(pickle.dumps(changed))
        assert isinstance(copy, type(loaded))
        assert copy.translate("chat noir").kbest(9) == changed.translate("chat noir").kbest(9)


@pytest.mark.parametrize("name", ["cdec.ini", "cdec.rules", "cdec.weights", "tiny.arpa"])
def test_a_pickled_configuration_does_not_follow_its_files(samples, tmp_path, monkeypatch, name):
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "copy"))
    pickled, path = pickle.dumps(ls.Configuration.load("cdec.ini")), tmp_path / "copy" / name
    text = path.read_text()
    path.write_text(text.replace("-0.", "-1.") if name == "tiny.arpa" else text + "# Changed\n")
    with pytest.raises(ls.InputError, match="has changed since it was pickled"):
        pickle.loads(pickled)
