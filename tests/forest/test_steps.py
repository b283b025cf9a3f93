"""Derivations that explain themselves: source sides, features, alignments and brackets."""

import pickle

import numpy as np
import pytest

import lmsearch as ls

RULES = {
    "cdec": """
        [X] ||| le [X,1] noir ||| the black [1] ||| F=1 ||| 0-0 2-1
        [X] ||| petit chat ||| kitten ||| F=2 G=3 ||| 0-0 1-0
    """,
    "joshua": """
        [X] ||| le [X,1] noir ||| the black [X,1] ||| F=1 ||| 0-0 1-2 2-1
        [X] ||| petit chat ||| kitten ||| F=2 G=3 ||| 0-0 1-0
    """,
    "moses": """
        le [X][X] noir [X] ||| the black [X][X] [X] ||| 0.5 ||| 0-0 1-2 2-1
        petit chat [X] ||| kitten [X] ||| 0.5 ||| 0-0 1-0
    """,
}
SENTENCE = "oh le petit chat noir"
LINKS = ((0, 0), (1, 1), (2, 3), (3, 3), (4, 2))


def translation(forest, lm, search=None):
    every = ls.decode(forest, lm, {"lm_0": 0, "LM0": 0, "LanguageModel": 0}, search).kbest(1000)
    return next(found for found in every if found.text == "oh the black kitten")


@pytest.mark.filterwarnings("ignore::lmsearch.DataWarning")
@pytest.mark.parametrize("search", [ls.Exhaustive(), ls.LeftToRight(None)])
@pytest.mark.parametrize("format", RULES)
def test_a_derivation_has_its_rules_links(format, search, tiny_lm, tmp_path):
    grammar = ls.Grammar.from_rules(RULES[format], format=format)
    forest = pickle.loads(pickle.dumps(grammar)).parse(SENTENCE)
    assert translation(forest, tiny_lm, search).alignment == LINKS
    forest.save(tmp_path / "forest")
    for copy in ls.Forest.load(tmp_path / "forest"), pickle.loads(pickle.dumps(forest)):
        assert [cell.edges[0].alignment for cell in copy.cells] == [
            cell.edges[0].alignment for cell in forest.cells
        ]
        assert translation(copy, tiny_lm, search).alignment == LINKS


def test_a_step_has_its_source_side_and_features(tiny_lm):
    tree = translation(ls.Grammar.from_rules(RULES["cdec"]).parse(SENTENCE), tiny_lm).tree
    assert str(tree) == "(S (S (X oh)) (X the black (X kitten)))"
    outer = tree.children[1]
    [inner] = outer.children
    assert (outer.source, outer.features) == (("le", inner, "noir"), {"F": 1})
    assert (inner.source, inner.features) == (("petit", "chat"), {"F": 2, "G": 3})


def test_links_count_the_words_of_a_lattice_path(tiny_lm):
    arcs = [(0, 2, "oh"), (0, 1, "ah"), (1, 2, "ah")]
    arcs += [(n, n + 1, word) for n, word in enumerate(SENTENCE.split()[1:], 2)]
    forest = ls.Grammar.from_rules(RULES["cdec"]).parse(ls.Lattice(arcs, 0, 6))
    assert translation(forest, tiny_lm).alignment == LINKS


def test_spans_place_the_words_below_an_edge_with_no_source(tiny_lm):
    def alignment(span):
        forest = ls.Forest()
        word = forest.add([ls.Edge("the cat", source="chat", alignment=[(0, 1)])], span=span)
        forest.add([ls.Edge(["a", word])])
        return ls.decode(forest, tiny_lm, {"LanguageModel": 1}).best.alignment

    assert alignment((3, 4)) == ((3, 2),)
    with pytest.raises(ls.InputError, match="too few spans"):
        alignment(None)


def test_a_source_side_reorders_cells_and_keeps_odd_words(tiny_lm, tmp_path):
    forest = ls.Forest()
    one = forest.add([ls.Edge("(", source=["[X]"], alignment=[(0, 0)])], label="A B")
    two = forest.add([ls.Edge(":)", source=["|||", "<s>"], alignment=[(1, 0)])])
    edge = ls.Edge([one, two, one], source=[ls.BOS, two, "0", one, one])
    assert forest.add([edge]).edges == [edge]
    forest.save(tmp_path / "forest")
    best = ls.decode(ls.Forest.load(tmp_path / "forest"), tiny_lm, {"LanguageModel": 1}).best
    assert best.alignment == ((1, 1), (3, 0), (4, 2))
    assert str(best.tree) == "(X (A_B -LRB-) (X :-RRB-) (A_B -LRB-))"
    assert best.tree.source[:3] == (ls.BOS, best.tree.children[1], "0")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": "a"}, "same cells or gaps"),
        ({"source": [0], "alignment": [(0, 2)]}, "0-2 points outside"),
        ({"alignment": [(0, 0)]}, "0-0 points outside"),
        ({"source": [0], "alignment": [(-1, 0)]}, "at least 0"),
    ],
)
def test_sides_that_disagree_are_refused(options, message):
    with pytest.raises(ls.InputError, match=message):
        ls.Edge(["b", 0], **options)


@pytest.mark.parametrize("field", ["0-1", "1-0", "count=3", "0-0 ||| (X a)"])
def test_a_field_that_is_no_alignment_gets_one_warning(field):
    rules = ["[X] ||| a ||| b ||| F=1 ||| 0-0", *[f"[X] ||| a ||| c ||| F=1 ||| {field}"] * 2]
    with pytest.warns(ls.DataWarning, match="the rules, line 2: what follows") as caught:
        assert len(ls.Grammar.from_rules(rules)) == 3
    assert len(caught) == 1


def test_rules_in_memory_are_read_as_their_file_is(toy):
    path, sentence = toy / "toy.scfg", "La fille mange un avocat"
    expected = ls.Grammar.load(path).parse(sentence).count_derivations()
    text = path.read_text("utf-8")
    for rules in text, text.splitlines(), text.splitlines(True), np.array(text.splitlines()):
        assert ls.Grammar.from_rules(rules).parse(sentence).count_derivations() == expected
    with pytest.raises(ls.FormatError, match="the rules, line 2: "):
        ls.Grammar.from_rules(["[X] ||| a ||| b", "[X] ||| a"])
    with pytest.raises(TypeError, match="a rule as text"):
        ls.Grammar.from_rules([("X", "a", "b")])


def test_a_tree_of_any_depth_prints_compares_and_hashes(tiny_lm):
    def deep(word):
        forest = ls.Forest()
        cell = forest.add([ls.Edge(word, source="x", alignment=[(0, 0)])])
        for _ in range(5000):
            cell = forest.add([ls.Edge([cell], source=[cell])])
        return ls.decode(forest, tiny_lm, {"LanguageModel": 1}).best

    tree = deep("the").tree
    assert str(tree) == "(X " * 5001 + "the" + ")" * 5001
    assert repr(tree).count("Step(target=(") == 5001
    assert (tree, hash(tree)) == (deep("the").tree, hash(deep("the").tree))
    assert tree != deep("cat").tree
    assert deep("the").alignment == ((0, 0),)


def test_a_step_is_shown_as_python_would_make_it():
    step = ls.Step((ls.BOS, "a", ls.Step(("b",), None, None, None)), [1], "S", (0, 2))
    assert eval(repr(step), {"Step": ls.Step, "ls": ls}) == step
    assert ls.Step(("a", step), 0, None, None) != ls.Step((step, "a"), 0, None, None)


def test_an_application_adds_its_own_score_and_features(tiny_lm):
    bundle = ls.Bundle([ls.Edge([0, "cat"], -1, {"F": 1}, "first"), ls.Edge([0, "dog"], -2)])
    forest = ls.Forest()
    word = forest.add([ls.Edge("the")])
    forest.add([bundle(word), bundle(word, score=-10, features={"F": 2, "Jump": 3})])
    found = ls.decode(forest, tiny_lm, {"LanguageModel": 0, "Jump": -1}).kbest(9)
    assert [(d.score, d.features.get("F"), d.payloads) for d in found] == [
        (-1, 1, ["first"]),
        (-2, None, []),
        (-14, 3, ["first"]),
        (-15, 2, []),
    ]
