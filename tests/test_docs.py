"""Runs the examples and the manual. A `text` block right after code is what the code prints."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from xopen import xopen

pytestmark = pytest.mark.filterwarnings("error")

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"```(python|bash)\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
EXTRAS = {
    "parser.md": "torch",
    "gradients.md": "torch",
    "search.md": "matplotlib",
    "commands.md": "matplotlib",
}
EXAMPLES = {
    "forced_decoding.py": "forced: the man saw the moon (out of reach)",
    "hot_words.py": "seen the man",
    "neural_model.py": "subword pieces went through the network",
    "phrase_based.py": "distortion 4: the black cat saw the man",
    "rule_scorer.py": "100.00 after",
    "span_parser.py": "the best tree has 11 labelled spans",
}


def pages_with_code():
    return [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))]


@pytest.mark.parametrize("page", pages_with_code(), ids=lambda page: page.name)
def test_a_page_runs_and_prints_what_it_says(page, toy, tmp_path, monkeypatch, capsys):
    if not find_spec(EXTRAS.get(page.name, "lmsearch")):
        pytest.skip(f"needs {EXTRAS[page.name]}")
    shutil.copytree(toy, tmp_path / "grammars")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace = {"__name__": "__main__"}
    for language, code, expected in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, namespace)
            printed = capsys.readouterr().out
        else:
            printed = subprocess.check_output(["bash", "-ec", code], encoding="utf-8")
        assert printed == expected or not expected, code


def toy_corpus(folder):
    """Under the names of Multi30k's files."""
    names = {"train.fr": "train.en.xz", "train.en": "train.de.xz", "train.align": "train.align.xz"}
    names |= {"dev.fr": "val.en", "dev.en": "val.de"}
    for old, new in [*names.items(), ("dev.fr", "test2016.en"), ("dev.en", "test2016.de")]:
        with xopen(folder / new, "wb", threads=0) as file:
            file.write((ROOT / f"grammars/toy.{old}").read_bytes())
    shutil.copy(folder / "train.de.xz", folder / "lm-text.de.xz")
    return folder


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example_runs(path, tmp_path, request):
    if "torch" in path.read_text("utf-8"):
        pytest.importorskip("torch")
    is_neural = path.name == "neural_model.py"
    arguments = [request.getfixturevalue("tiny_network")()] if is_neural else []
    if path.name == "rule_scorer.py":
        arguments = [toy_corpus(tmp_path)]
    printed = subprocess.check_output(
        [sys.executable, path, *arguments], cwd=tmp_path, encoding="utf-8"
    )
    assert printed.strip().endswith(EXAMPLES[path.name])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
