"""The shape of the package: its layers, its stubs and what importing it costs."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "lmsearch"
EVERYONES = {
    "_fast",
    "errors",
    "files",
    "tokens",
    "checks",
    "parallel",
    "progress",
    "extras",
    "cluster",
}
MAY_IMPORT = {
    "lm": set(),
    "forest": set(),
    "search": {"lm", "forest"},
    "trees": set(),
    "parser": {"trees"},
    "lattices": {"forest"},
    "scfg": {"forest", "lattices", "trees"},
}


def imported_parts(path):
    modules = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            modules += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            modules += [f"{alias.name}." for alias in node.names]
    return {module.split(".")[1] for module in modules if module.startswith("lmsearch.")}


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_run_one_way(part):
    imported = set().union(*map(imported_parts, (PACKAGE / part).rglob("*.py")))
    assert imported
    assert imported <= EVERYONES | MAY_IMPORT[part] | {part}


def test_compiled_code_imports_only_the_errors():
    lines = [
        line.split()[1]
        for path in PACKAGE.glob("_fast/*.p[xy][dx]")
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.strip().startswith(("from lmsearch", "import lmsearch"))
    ]
    assert {module.split(".")[1] for module in lines} == {"errors", "_fast"}


def test_every_compiled_module_has_a_stub():
    assert {p.stem for p in PACKAGE.glob("_fast/*.pyx")} == {
        p.stem for p in PACKAGE.glob("_fast/*.pyi")
    }


def test_importing_the_package_imports_no_extra():
    script = "import sys, lmsearch; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "lmsearch.search" in modules
    assert not {"hypothesis", "rich", "torch", "matplotlib", "kenlm", "sacrebleu"} & set(modules)
