"""Pickles from every release open, and behave as the same objects do when made today."""

import copy
import pickle
from pathlib import Path

import pytest
from hypothesis import given

import lmsearch as ls
from lmsearch import backends, readable, seams, targets, testing, training, trees
from lmsearch.compat import kenlm

HERE = Path(__file__).parent
STORED = HERE / "stored"
SENTENCE = "the cat sat"
TREE = "(S (NP (D the) (N cat)) (V sat))"
WEIGHTS = {"LanguageModel": 1.0, "F": 0.5}


def model(**options):
    return ls.load(STORED / "v1-probing.lms", **{"mmap": False, **options})


def dictionary():
    return backends.Dictionary({"the": (-1.0, -0.5), "cat": -2.0, "the cat": -0.25})


def forest():
    made = ls.Forest()
    noun = made.add([ls.Edge("cat", -1, {"F": 2}, ("a", 1)), ls.Edge("dog")], label="N")
    made.add([ls.Edge([ls.BOS, "the", noun, ls.EOS])], label="S", span=(0, 2))
    return made


def masked():
    scores = [-1, -2, float("-inf"), -3]
    return ls.Forest.from_arrays([1, 0, 0, 0], [0, 1, 2, 3, 4], [0, ~0, ~1, ~2], scores, [*"abc"])


def indices(made):
    return [derivation.indices for derivation in listed(made)[-1]]


def bundle():
    return ls.Bundle([ls.Edge([0, "sat", 1], -1, {"F": 1}, {"id": 1}), ls.Edge([1, 0])])


def applied(made):
    parts = ls.Forest()
    parts.add([made(parts.add([ls.Edge("the")]), parts.add([ls.Edge("cat")]))])
    return listed(parts)


def listed(made):
    cells = [(cell.label, cell.span, len(cell.edges)) for cell in made.cells]
    every = ls.decode(made, model(), {"F": 0.5}, ls.Exhaustive()).kbest(1000)
    assert every
    return cells, made.root.index, made.conventions, made.count_markers, made.edge_count, every


def grammar(name, **options):
    return ls.Grammar.load(HERE / "samples" / name, **options)


def translations(made):
    """`with_rules` needs parts of the index that parsing does not."""
    tree = ls.Tree.parse("(NP (D le) (NB (N chat) (A noir)))")
    both = made, made.with_rules([])
    return [(len(some), listed(some.parse(tree.words, tree=tree))) for some in both]


def best():
    return ls.decode(forest(), model(), WEIGHTS, ls.Exhaustive()).kbest(2)[-1]


def parser(kind):
    pytest.importorskip("torch")
    from lmsearch.parser import Parser

    return Parser.load(STORED / f"v1-{kind}.parser", device="cpu")


def settings():
    return parser("spans").settings


def kenlm_state():
    state = kenlm.State()
    kenlm.Model(STORED / "v1-probing.lms").BeginSentenceWrite(state)
    return state


def scores(lm):
    return lm.score(SENTENCE), lm.vocabulary, lm.top_words("the", 3)


def parsed(made):
    return made.parse(SENTENCE, "D N V"), made.settings, made.dev_f1


def fields(value):
    return type(value), value.args, vars(value), str(value)


def itself(value):
    return type(value), value


def extractor():
    return training.Extractor(HERE / "samples/tiny.bitext")


def translated(translator):
    return translator.weights, translator.max_span, translator.translate("chat noir").kbest(9)


def target():
    listed = targets.ban("a b") & targets.reward({"the cat": 2}) & targets.prefix("the")
    return listed & targets.require("cat", "dog") & targets.glossary({"chat": "cat"})


def constrained(made):
    translator = ls.Translator(grammar("cdec.rules"), model(), {"LanguageModel": 1})
    return repr(made), translator.translate("le chat noir", target=made).kbest(9)


def comparison():
    made = ls.compare([forest()], model(), WEIGHTS, [ls.Incremental], [5])
    return ls.Comparison(tuple(type(row)(**{**vars(row), "seconds": 1.0}) for row in made.rows))


# For each name, how to make the object and what must be the same of it.
OBJECTS = {
    "BOS": (lambda: ls.BOS, id),
    "EOS": (lambda: ls.EOS, id),
    "Bundle": (bundle, applied),
    "Forest": (forest, listed),
    "Forest-masked": (masked, lambda made: (listed(made), indices(made))),
    "Grammar": (lambda: grammar("cdec.rules"), translations),
    "Grammar-joshua": (lambda: grammar("joshua.rules", format="joshua"), translations),
    "Grammar-moses": (lambda: grammar("moses-syntax.rules", format="moses"), translations),
    "Grammar-trees": (lambda: grammar("tree-to-string.rules"), translations),
    "Auto": (lambda: ls.Auto(7), itself),
    "CoarseToFine": (lambda: ls.CoarseToFine(7, ls.CubePruning), itself),
    "CubePruning": (lambda: ls.CubePruning(7, "pop"), itself),
    "Incremental": (lambda: ls.Incremental(7), itself),
    "LeftToRight": (lambda: ls.LeftToRight(7), itself),
    "Exhaustive": (ls.Exhaustive, itself),
    "Comparison": (comparison, itself),
    "Configuration": (
        lambda: ls.Configuration.load(HERE / "samples/joshua.config"),
        lambda config: (config.weights, config.translate("le chat noir").kbest(3)),
    ),
    "DataWarning": (lambda: ls.DataWarning("odd"), fields),
    "Error": (lambda: ls.Error("bad"), fields),
    "FormatError": (lambda: ls.FormatError("file", 3, "bad"), fields),
    "InputError": (lambda: ls.InputError("bad"), fields),
    "LimitError": (lambda: ls.LimitError("large"), fields),
    "MissingExtraError": (lambda: ls.MissingExtraError("absent"), fields),
    "Derivation": (best, lambda derivation: (derivation, derivation.tree, derivation.payloads)),
    "Step": (lambda: best().tree, itself),
    "Edge": (lambda: ls.Edge([ls.BOS, "the", 0], -1, {"F": 2}, "payload"), itself),
    "Fragment": (lambda: model().fragment([ls.BOS, "the"]), model().join),
    "State": (lambda: model().fragment("the cat").state, itself),
    "LanguageModel": (model, scores),
    "LanguageModel-trie": (lambda: model(store="trie"), scores),
    "LanguageModel-mapped": (lambda: model(mmap=True), scores),
    "LanguageModel-backend": (lambda: ls.LanguageModel(dictionary()), scores),
    "MappedModel": (
        lambda: ls.MappedModel(model(), {"a": "the", "dog": "cat"}),
        lambda mapped: (mapped.score("a dog the"), "dog" in mapped),
    ),
    "Mixture": (lambda: ls.Mixture([model(), model(rest="upper")], [1, 3]), scores),
    "Lattice": (
        lambda: ls.Lattice([(0, 1, "the", {"F": 1}), (1, 2, None), (1, 2, "cat")], 0, 2),
        lambda lattice: (lattice.arcs, lattice.to_forest().count_derivations()),
    ),
    "Lattice-arc": (lambda: ls.Lattice([(0, 1, "the", {"F": 1})], 0, 1).arcs[0], itself),
    "OrderSummary": (lambda: ls.OrderSummary(2, 5, 6, (0.5, 1.0, 1.5)), itself),
    "Stats": (lambda: ls.Stats(1, 2, 3, 0.5), itself),
    "Explanation": (
        lambda: ls.Translator(None, model(), WEIGHTS).translate(forest()).why_not("the dog"),
        itself,
    ),
    "Unsatisfiable": (lambda: ls.Unsatisfiable((targets.ban("a"),)), fields),
    "targets.Acceptor": (lambda: targets.Acceptor([(0, 0, targets.ANY, 1)], 0, 0), itself),
    "targets.ANY": (lambda: targets.ANY, id),
    "targets.Target": (target, constrained),
    "Translator": (
        lambda: ls.Translator(grammar("cdec.rules"), model(), {"LanguageModel": 1}, max_span=1),
        translated,
    ),
    "Tree": (lambda: ls.Tree.parse(TREE), itself),
    "Weights": (lambda: ls.Weights(WEIGHTS), itself),
    "WordScore": (lambda: model().explain(SENTENCE)[1], itself),
    "backends.Dictionary": (dictionary, lambda backend: scores(ls.LanguageModel(backend))),
    "kenlm.Config": (lambda: kenlm.Config(kenlm.LoadMethod.READ), itself),
    "kenlm.FullScoreReturn": (lambda: kenlm.FullScoreReturn(-1.5, 2, False), itself),
    "kenlm.Model": (lambda: kenlm.Model(STORED / "v1-trie.lms"), lambda lm: lm.score(SENTENCE)),
    "kenlm.State": (kenlm_state, itself),
    "parser.Parser-gaps": (lambda: parser("gaps"), parsed),
    "parser.Parser-spans": (lambda: parser("spans"), parsed),
    "parser.Settings": (settings, itself),
    "readable.CubePruning": (lambda: readable.CubePruning(7, "pop"), itself),
    "readable.Incremental": (lambda: readable.Incremental(7), itself),
    "readable.LeftToRight": (lambda: readable.LeftToRight(7), itself),
    "seams.NgramEntry": (lambda: seams.NgramEntry(-1.0, -0.5, -2.0, False), itself),
    "testing.TinyModel": (lambda: testing.TinyModel(1, {("a",): (-1.0, 0.0)}), itself),
    "training.Extractor": (extractor, lambda made: listed(made.parse("chat noir"))),
    "training.Limits": (lambda: training.Limits(max_span=7, samples=9), itself),
    "training.System": (lambda: training.System.load(STORED / "v1.system"), translated),
    "training.Tuning": (lambda: training.Tuning(ls.Weights(WEIGHTS), 50.0, (40.0, 50.0)), itself),
    "trees.Bracket": (lambda: trees.Bracket("S", 0, 3), itself),
    "trees.BracketScore": (lambda: trees.BracketScore(1, 2, 3, 4, 5, 6, 7), itself),
    "trees.Distances": (lambda: trees.to_distances(ls.Tree.parse(TREE)), itself),
}


@pytest.mark.parametrize("name", OBJECTS)
def test_a_stored_pickle_opens(name, monkeypatch):
    make, behaviour = OBJECTS[name]
    expected = behaviour(make())
    monkeypatch.chdir(STORED)  # A mapped model's pickle names its file.
    versions = sorted(STORED.glob(f"pickles/{name}.v*.pickle"))
    assert versions
    for path in versions:
        assert behaviour(pickle.loads(path.read_bytes())) == expected


@pytest.mark.parametrize("name", OBJECTS)
def test_a_copy_is_as_good(name):
    make, behaviour = OBJECTS[name]
    made = make()
    for clone in (pickle.loads(pickle.dumps(made)), copy.deepcopy(made)):
        assert behaviour(clone) == behaviour(made)


@given(testing.forests(), testing.models(), testing.weights())
def test_a_copied_forest_has_the_same_derivations(original, tiny, weights):
    expected = testing.brute_force(original, tiny, weights)
    for clone in (pickle.loads(pickle.dumps(original)), copy.deepcopy(original)):
        assert testing.brute_force(clone, tiny, weights) == expected


def test_a_copy_keeps_its_cells_and_grows_alone():
    original = forest()
    original.root = original.cells[0]
    clone, noun = copy.deepcopy((original, original.root))
    assert clone.root == noun
    clone.root = clone.add([ls.Edge(["a", noun]), bundle()(noun, noun)])
    assert (original.count_derivations(), clone.count_derivations()) == (2, 10)
    with pytest.raises(ls.InputError, match="must come first"):
        clone.add([ls.Edge(["a", clone.cells[1]])])


def test_a_parsed_forest_pickles_without_its_grammar(toy):
    parsed = ls.Grammar.load(toy / "toy.scfg").parse("La fille mange")
    assert b"telescope" not in pickle.dumps(parsed)
    assert listed(pickle.loads(pickle.dumps(parsed))) == listed(parsed)


@pytest.mark.parametrize("name", ["Bundle", "Forest", "Grammar"])
def test_a_later_version_is_refused(name):
    made = OBJECTS[name][0]()
    with pytest.raises(ls.InputError, match=r"version 99.*upgrade"):
        made.__setstate__({**made.__getstate__(), "version": 99})
