"""Feeds one reader under atheris. Anything but a result or an `ls.Error` is a finding."""

import sys
import tempfile
import warnings
import zlib
from contextlib import suppress
from itertools import product
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lmsearch"]):
    import lmsearch as ls
    from lmsearch import trees
    from lmsearch.lattices.fst import read_symbols
    from lmsearch.lm.files.binary import PREAMBLE
    from lmsearch.testing import TinyModel
    from lmsearch.trees.evalb import Parameters

ROOT = Path(__file__).parent.parent
SAMPLES, STORED = ROOT / "tests" / "samples", ROOT / "tests" / "stored"
SEEDS = {
    "arpa": [*SAMPLES.glob("*.arpa")],
    "lms": [*STORED.glob("*.lms")],
    "kenlm": [],  # `kenlm_seeds` writes them.
    "grammar": [*SAMPLES.glob("*.rules"), *SAMPLES.glob("*.glue")],
    "forest": [*STORED.glob("*.forest"), *SAMPLES.glob("*.lazy")],
    "lattice": [p for kind in ("plf", "slf", "fst", "kaldi") for p in SAMPLES.glob(f"*.{kind}")],
    "trees": [*SAMPLES.glob("*.mrg")],
    "small": [path for kind in ("weights", "syms", "prm") for path in SAMPLES.glob(f"*.{kind}")],
}
LM = ls.load(SAMPLES / "tiny.arpa")
GRAMMAR = ls.Grammar.load(SAMPLES / "cdec.rules")
SENTENCE, TREE = "le chat noir", "(NP (D le) (NB (N chat) (A noir)))"


def search(forest: ls.Forest, lm: ls.LanguageModel = LM) -> None:
    weights = {"LanguageModel": 1, "lm_0": 1, "LM0": 1}
    for strategy in (ls.Incremental(3), ls.CubePruning(3)):
        ls.decode(forest, lm, weights, strategy).kbest(3)


def use(lm: ls.LanguageModel, path: Path) -> None:
    lm.score_batch(["the black cat", "cat cat dog the", ""])
    search(GRAMMAR.parse(SENTENCE), lm)
    lm.distribution("the black")
    lm.save(path.with_name("copy.arpa"))


def arpa(path: Path) -> None:
    use(ls.load(path, store="trie" if path.stat().st_size % 2 else "probing"), path)


def lms(path: Path) -> None:
    """The header's checksum is mended, or no change would get past it."""
    data = path.read_bytes()
    if len(data) > PREAMBLE.size:
        magic, version, size, _ = PREAMBLE.unpack_from(data)
        rest = data[PREAMBLE.size :]
        path.write_bytes(PREAMBLE.pack(magic, version, size, zlib.crc32(rest[:size])) + rest)
    use(ls.load(path, verify=False, mmap=False), path)


def kenlm(path: Path) -> None:
    """Unverified too, as a large file is."""
    with suppress(ls.Error):
        ls.load(path, mmap=False)
    lm = ls.load(path, verify=False, mmap=False)
    lm.join(lm.fragment("the black"), lm.fragment("cat"))
    use(lm, path)


def grammar(path: Path) -> None:
    for dialect in ("cdec", "joshua", "moses"):
        with suppress(ls.Error):
            search(ls.Grammar.load(path, format=dialect).parse(SENTENCE, tree=TREE))
        with suppress(ls.Error):
            rules = SAMPLES / f"{dialect}.rules"
            search(ls.Grammar.load(rules, format=dialect, glue=path).parse(SENTENCE))


def forest(path: Path) -> None:
    loaded = ls.Forest.load(path)
    loaded.save(path.with_name("copy"))
    search(loaded)


def lattice(path: Path) -> None:
    for loaded in ls.Lattice.load_all(path):
        search(loaded.to_forest())
        search(GRAMMAR.parse(loaded, 4))


def bracket_trees(path: Path) -> None:
    for tree in trees.read_trees(path, dialect="historical") + trees.read_trees(path):
        assert str(ls.Tree.parse(str(tree))) == str(tree)
        assert trees.from_distances(trees.to_distances(tree)) == tree
    trees.evaluate(path, path)


def small(path: Path) -> None:
    for read in (
        ls.Weights.load,
        lambda path: ls.Weights.load(path, format="moses"),
        read_symbols,
        Parameters.load,
        lambda path: ls.estimate(path, 3, memory="1M", threads=1),
    ):
        with suppress(ls.Error):
            read(path)


def kenlm_seeds(corpus: Path) -> None:
    sys.path.append(str(ROOT / "tests" / "lm"))
    from plain_estimator import read_entries
    from plain_kenlm import KINDS, binary_of

    model = TinyModel(LM.order, read_entries(SAMPLES / "tiny.arpa"))
    for kind, has_words in product(KINDS, (True, False)):
        (corpus / f"{kind}-{has_words}").write_bytes(binary_of(model, kind, has_words=has_words))


def main() -> None:
    name, corpus = sys.argv[1], Path(sys.argv[2])
    corpus.mkdir(exist_ok=True)
    for seed in SEEDS[name]:
        (corpus / seed.name).write_bytes(seed.read_bytes())
    if name == "kenlm":
        kenlm_seeds(corpus)
    read = bracket_trees if name == "trees" else globals()[name]
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:

        def feed(data: bytes) -> None:
            path = Path(folder, "input")
            path.write_bytes(data)
            with suppress(ls.Error):
                read(path)

        atheris.Setup([sys.argv[0], *sys.argv[2:]], feed)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
