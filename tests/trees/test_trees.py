"""Trees, their files, their distances and their scores."""

import pickle
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import Tree
from lmsearch.trees import (
    Distances,
    binarize,
    evaluate,
    from_distances,
    read_trees,
    simplify,
    to_distances,
    unbinarize,
    write_trees,
)

labels = st.sampled_from(["S", "NP", "", "A+B", "@", "%40", "-X-"])
words = st.sampled_from(["a", "f(x)", "(", "\u00a0", "x\u2009", "[1]", "|||"])
nested = st.recursive(
    st.tuples(st.sampled_from(["N", "A+B"]), words),
    lambda inner: st.tuples(labels, st.lists(inner, min_size=1, max_size=4)),
    max_leaves=12,
)
reals = st.lists(st.floats(allow_nan=False) | st.integers(0, 2), max_size=9)


def printed(node):
    label, below = node
    if isinstance(below, str):
        return f"({label} {below.replace('(', '-LRB-').replace(')', '-RRB-')})"
    return f"({label} {' '.join(map(printed, below))})"


def as_nested(tree):
    return tree.label, list(map(as_nested, tree.children)) or tree.words[0]


def tree_of(distances):
    size = len(distances) + 1
    names = [f"G{gap}" for gap in range(size - 1)]
    return from_distances(Distances(["w"] * size, ["T"] * size, distances, names, ["@"] * size))


@given(nested)
def test_a_tree_reads_and_prints_as_written(node):
    tree = Tree.parse(printed(node))
    assert as_nested(tree) == node
    assert str(tree) == printed(node)
    assert Tree(tree.words, tree.tags, tree.brackets) == tree


@given(nested)
def test_binarising_and_distances_undo_exactly(node):
    tree = Tree.parse(printed(node))
    binary = binarize(tree)
    assert sum(stop - start > 1 for _, start, stop in binary.brackets) == len(tree.words) - 1
    assert unbinarize(Tree.parse(str(binary))) == tree
    assert from_distances(to_distances(tree)) == tree


@given(reals)
def test_any_vector_gives_the_tree_of_the_recursive_algorithm(distances):
    def split(start, stop):
        if stop - start == 1:
            return "T", "w"
        gap = max(range(start, stop - 1), key=distances.__getitem__)
        return f"G{gap}", [split(start, gap + 1), split(gap + 1, stop)]

    assert as_nested(tree_of(distances)) == split(0, len(distances) + 1)


@given(reals)
def test_only_the_order_of_the_distances_matters(distances):
    assert tree_of(distances) == tree_of([sorted(distances).index(d) for d in distances])


def test_the_papers_example():
    tree = Tree.parse("(S (NP (P She)) (VP (V enjoys) (S (VP (V playing) (NP (N tennis))))) (. .))")
    parts = to_distances(tree)
    assert parts.distances == (4, 2, 1, 3)
    assert parts.labels == ("S", "VP", "S+VP", "@")
    assert parts.word_labels == ("NP", "@", "@", "NP", "@")
    with pytest.raises(ls.InputError, match="NaN"):
        from_distances(replace(parts, distances=[1, float("nan"), 1, 1]))


@pytest.mark.parametrize(
    ("name", "size"), [("gum", 4636), ("craft", 30830), ("masc", 5843), ("icepahc", 14391)]
)
def test_every_tree_of_a_treebank_survives_its_distances(data, name, size):
    trees = [t for path in (data / "treebanks" / name).glob("*.mrg.gz") for t in read_trees(path)]
    assert len(trees) == size
    assert all(from_distances(to_distances(tree)) == tree for tree in trees)


def test_files_as_published(data, tmp_path):
    for path in sorted(data.glob("treebanks/*/raw-samples/*")):
        if path.name.startswith("enron"):
            with pytest.raises(ls.FormatError, match="line 349: a closing bracket too many"):
                read_trees(path)
            continue
        write_trees(tmp_path / "copy.gz", trees := read_trees(path))
        assert len(trees) > 5
        assert read_trees(tmp_path / "copy.gz") == trees


def test_the_historical_dialect(write):
    text = "( (IP (NP *pro*) (V fór-fara) (N a-b-a-b) (C 0) (, ---)) (ID 1883.X,.1))"
    [tree] = read_trees(write(text), dialect="historical")
    assert str(simplify(tree)) == "( (IP (V fór) (N a-b) (, -)))"


def test_odd_white_space_is_a_gap_between_nodes_and_part_of_a_word():
    tree = Tree.parse("\u00a0(NP\u00a0(N a\u2009) \u00a0\u00a0(N\n\u00a0b)\u00a0)")
    assert (tree.label, tree.words) == ("NP", ("a\u2009", "\u00a0b"))


def test_a_very_deep_tree_needs_no_recursion():
    text = "(S (N a) " * 1499 + "(N a)" + ")" * 1499
    tree = Tree.parse(text)
    assert str(from_distances(to_distances(tree))) == text
    assert pickle.loads(pickle.dumps(tree)) == tree
    assert evaluate([tree], [tree]).matched == 1499


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(S (NP", "never closes"),
        ("(())", "expected .TAG word."),
        ("(S (N a)))", "too many"),
        ("(S (N a) b)", "'b' has no tag"),
        ("(S b (N a))", "'b' has no tag"),
        ("(N ice cream)", "expected .TAG word."),
        ("My trees", "outside any tree"),
        pytest.param("(" * 200_000, "nests deeper", id="deep"),
    ],
)
def test_a_malformed_tree_names_its_file_and_line(write, text, cause):
    with pytest.raises(ls.FormatError, match=f"bad.mrg, line 2: .*{cause}"):
        read_trees(write(f"(S (N a))\n{text}\n", "bad.mrg"))


@pytest.mark.parametrize(
    "brackets",
    [[], [("S", 0, 3), ("A", 0, 2), ("B", 1, 3)], [("S", 0, 3), ("A", 3, 3)], [("a b", 0, 3)]],
)
def test_brackets_that_make_no_tree_are_refused(brackets):
    with pytest.raises(ls.InputError):
        Tree("a b c", "N N N", brackets)


def test_scoring_by_default():
    gold = "(ROOT (S (NP-SBJ (N a) (-NONE- *)) (PRT (R up)) (VP (V b) (N c)) (. .)))"
    test = "( (S (NP (N a)) (ADVP (R up)) (X (V b)) (VP (V c) (N .))))"
    score = evaluate([Tree.parse(gold)], [Tree.parse(test)])
    assert (score.matched, score.gold, score.test, score.correct_tags) == (3, 4, 5, 3)
    assert (score.precision, score.recall, score.f1) == approx((60, 75, 200 / 3))


def test_files_out_of_step_name_the_first_line_that_differs(write, command):
    gold = write("(S (N a))\n(S (N b))\n(S (N c))\n", "gold")
    assert "F1 100.00" in command("parser", "eval", gold, gold).stdout.splitlines()
    done = command("parser", "eval", gold, write("(S (N a))\n(S (N c))\n", "test"), status=1)
    assert "test, line 2" in done.stderr
    assert "word 1 is 'c'" in done.stderr
    with pytest.raises(ls.InputError, match="gold, line 2: the test trees end"):
        evaluate(gold, write("(S (N a))\n", "short"))


@pytest.mark.parametrize(
    ("settings", "result"), [("sample", "rebuilt"), ("COLLINS", "collins"), (None, "collins")]
)
def test_evalbs_reports_are_reproduced(data, command, settings, result):
    folder = data / "evalb"
    flags = ["--parameters", folder / f"{settings}.prm"] if settings else []
    done = command(
        "parser", "eval", folder / "sample.gld", folder / "sample.tst", "--report", *flags
    )
    assert done.stdout == (folder / f"sample.{result}.rsl").read_text()
