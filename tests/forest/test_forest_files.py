"""Forests in our format and in lazy's, and weight files."""

import pytest
from hypothesis import assume, given
from pytest import approx

import lmsearch as ls
from lmsearch.testing import brute_force, forests, models, weights

AWKWARD_WORDS = ["[note]", "[1]", "|||", "<s>", "</s>", '"\\', "{0}", "é\u2028\x00"]
LAZY = "2 3\n2\ncat ||| TM=-1\nkitten ||| TM -2 Rare=1\n1\n<s> the [0] </s> |||\n"


def contents(forest):
    def edge(e):
        target = [item.index if isinstance(item, ls.Cell) else item for item in e.target]
        return target, e.score, e.features, e.payload

    cells = [(cell.label, cell.span, [*map(edge, cell.edges)]) for cell in forest.cells]
    return cells, forest.root.index, forest.count_markers


def sample_forest():
    forest = ls.Forest(count_markers=True)
    words = forest.add(
        [ls.Edge(AWKWARD_WORDS, 0.1, {"a b=c": 1e-300}, ("rule", 7, {b"k": [None]})), ls.Edge([])],
        label="N P",
        span=(0, 2),
    )
    pair = ls.Bundle([ls.Edge([ls.BOS, 1, "of", 0]), ls.Edge([0, 1, ls.EOS], payload=0)])
    forest.root = forest.add([pair(words, words), pair(words, forest.add([]))])
    forest.add([ls.Edge("unused")])
    return forest


@pytest.mark.parametrize("name", ["forest", "forest.gz", "forest.xz"])
def test_our_format_loses_nothing(tmp_path, name):
    sample_forest().save(tmp_path / name)
    assert contents(ls.Forest.load(tmp_path / name)) == contents(sample_forest())


def test_a_stored_version_1_forest_opens(stored):
    assert contents(ls.Forest.load(stored / "v1.forest")) == contents(sample_forest())


def test_a_stored_version_2_forest_opens(stored):
    word, sentence = ls.Forest.load(stored / "v2.forest").cells
    assert word.edges == [ls.Edge("the cat", -1, {"F": 2}, 7, "chat", [(0, 1)])]
    assert sentence.edges == [ls.Edge([ls.BOS, word], source=[ls.BOS, "le", word])]


@given(models(), forests(), weights())
def test_a_saved_forest_is_searched_alike(tmp_path_factory, model, forest, weights):
    path = tmp_path_factory.getbasetemp() / "random.forest"
    forest.save(path)
    loaded, lm = ls.Forest.load(path), model.load()
    assert contents(loaded) == contents(forest)
    before, after = (ls.decode(f, lm, weights, ls.CubePruning(3)) for f in (forest, loaded))
    assert before.kbest(20) == after.kbest(20)


@given(models(), forests(), weights())
def test_lazys_format_keeps_every_derivation(tmp_path_factory, model, random_forest, weights):
    forest, cells = ls.Forest(count_markers=True), []
    for cell in random_forest.cells:
        edges = []
        for edge in cell.edges:
            target = [cells[i.index] if isinstance(i, ls.Cell) else i for i in edge.target]
            if set(target) <= {ls.BOS, ls.EOS}:
                target.insert(ls.BOS in target, "a")
            edges.append(ls.Edge(target, features=edge.features))
        cells.append(forest.add(edges))
    assume(forest.count_derivations())
    path = tmp_path_factory.getbasetemp() / "random.lazy"
    forest.save(path, format="lazy")
    loaded = ls.Forest.load(path)
    before, after = (brute_force(f, model, weights) for f in (forest, loaded))
    assert sorted((d.words, d.score) for d in after) == sorted((d.words, d.score) for d in before)
    assert ls.decode(loaded, model.load(), weights, ls.Exhaustive()).best.score == approx(
        before[0].score
    )
    for derivation in after[:5]:  # lazy adds no marker itself.
        assert (flatten(derivation.tree)[0], flatten(derivation.tree)[-1]) == (ls.BOS, ls.EOS)


def flatten(step):
    return [t for i in step.target for t in (flatten(i) if isinstance(i, ls.Step) else [i])]


@pytest.mark.parametrize(
    ("edge", "format", "cause"),
    [
        *((ls.Edge([word]), "lazy", "the word") for word in ["[note]", "[1]", "|||", "<s>", "a\v"]),
        (ls.Edge([]), "lazy", "no tokens"),
        (ls.Edge("a", score=1), "lazy", "own score"),
        (ls.Edge("a", features={"a=b": 1}), "lazy", "feature name"),
        (ls.Edge("a", payload=object()), "lmsearch", "payload"),
        (ls.Edge("a"), "cdec", "format must be"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_and_the_old_file_kept(write, edge, format, cause):
    path, forest = write("old"), ls.Forest()
    forest.add([edge])
    with pytest.raises(ls.InputError, match=cause):
        forest.save(path, format=format)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("content", [LAZY, "\ufeff\n" + LAZY.replace("\n", " \r\n\r\n").rstrip()])
def test_reading_lazys_format(write, content):
    forest = ls.Forest.load(write(content))
    noun = [(["cat"], 0, {"TM": -1}, None), (["kitten"], 0, {"TM": -2, "Rare": 1}, None)]
    root = [([ls.BOS, "the", 0, ls.EOS], 0, {}, None)]
    assert contents(forest) == ([(None, None, noun), (None, None, root)], 1, True)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("2 3", "two", 1, "header"),
        ("2 3", "3 3", 6, "ends before"),
        ("2 3", "1 3", 5, "end of the file"),
        ("[0]", "[1]", 6, "cycle"),
        ("[0]", "[note]", 6, "no vertex number"),
        ("cat |||", "cat", 3, "expected an edge"),
        ("TM=-1", "TM=nan", 3, "finite"),
        ("TM=-1", "TM", 3, "finite"),
    ],
)
def test_a_malformed_lazy_file(write, old, new, line, cause):
    with pytest.raises(ls.FormatError, match=f"line {line}: .*{cause}"):
        ls.Forest.load(write(LAZY.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ('"version":1', '"version":4', 1, "version 4.*upgrade"),
        ("lmsearch-forest", "other", 1, "not a forest"),
        ('"cells":4', '"cells":5', 5, "promises 5 cells"),
        ('"children":[0,0]', '"children":[0,2]', 4, "cycle"),
        ('"children":[0,0]', '"children":[0]', 4, "2 gap"),
        ('"edges":2', '"edges":9', 4, "no edge list 9"),
        ('"score":0.1', '"score":NaN', 2, "finite"),
        ('"label":"N P",', "", 2, "'label' is missing"),
        ('"label":"N P"', '"label":3', 2, "malformed"),
        ('"payload":"0"', '"payload":"exit()"', 4, "malformed"),
        ('["unused"]', '"unused', 5, "bad JSON"),
    ],
)
def test_a_malformed_forest_file(write, stored, old, new, line, cause):
    content = (stored / "v1.forest").read_text(encoding="utf-8")
    assert old in content
    with pytest.raises(ls.FormatError, match=f"line {line}: .*{cause}"):
        ls.Forest.load(write(content.replace(old, new)))


def test_weight_files(write):
    path = write("\ufeff# tuned\r\nA 1\r\n\r\n  B=-2.5e-1 # why\nC\t3 D = .5\nA 4")
    assert ls.Weights.load(path) == {"A": 4, "B": -0.25, "C": 3, "D": 0.5}


@pytest.mark.parametrize("line", ["B", "B nan", "B inf", "B one", "B 1 2", "B 0,5"])
def test_a_malformed_weight_file(write, line):
    with pytest.raises(ls.FormatError, match="line 2: expected a name and a finite number"):
        ls.Weights.load(write(f"A 1\n{line}\n"))
