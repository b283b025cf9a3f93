"""The shape of the package: its layers, its stubs and what importing it costs."""

import ast
import os
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.metadata import version
from pathlib import Path

import pytest

import lmsearch as ls

PACKAGE = Path(__file__).parent.parent / "lmsearch"
SOURCES = sorted(
    path for kind in ("py", "pyi", "pyx", "pxd") for path in PACKAGE.rglob(f"*.{kind}")
)
SEARCH = PACKAGE / "_fast/search"
PLUMBING = {"errors", "_util", "core"}
MAY_IMPORT = {
    "core": set(),
    "_util": set(),
    "lm": set(),
    "estimation": {"lm"},
    "forest": set(),
    "trees": set(),
    "automata": {"forest"},
    "torch": {"forest"},
    "search": {"lm", "forest", "automata"},
    "parser": {"trees"},
    "lattices": {"forest"},
    "training": {"lm", "estimation", "forest", "trees", "search", "scfg", "parser"}
    | {"lattices", "translating"},
    "translating": {"lm", "forest", "trees", "lattices", "scfg", "search", "automata"},
    "configs": {"lm", "forest", "trees", "lattices", "scfg", "search", "translating"}
    | {"automata"},
    "scfg": {"forest", "lattices", "trees"},
}
ROOMS = {  # The folders of `_fast/search`, and those that each uses.
    "scoring": set(),
    "space": {"scoring"},
    "bottom_up": {"scoring", "space"},
    "left_to_right": {"scoring", "space"},
    "results": {"scoring", "space"},
    "c_api": {"scoring", "space", "bottom_up", "results"},
}
IMPORT = re.compile(r"^\s*(?:from (\S+) c?import (\([^)]*\)|.*)|c?import (\S+))", re.MULTILINE)


def module_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


def imports_of(path):
    """The full name of all that a file imports or cimports from the package."""
    is_included = path.parents[2] == PACKAGE / "_fast"  # Its dots count from its includer.
    home = module_of(path.parents[1] / path.name if is_included else path)
    names = []
    for source, members, module in IMPORT.findall(path.read_text(encoding="utf-8")):
        dots = len(source) - len(source.lstrip("."))
        if dots:
            source = f"{home.rsplit('.', dots)[0]}.{source[dots:]}"
        names += [f"{source}.{name}" for name in re.findall(r"\w+", members)] or [module]
    return [name for name in names if name.startswith("lmsearch.")]


def part_of(name):
    """A folder of `_fast` counts as the package of its name."""
    return re.sub(r"^lmsearch\.(_fast\.|lm\.(?=estimation))?", "", name).partition(".")[0]


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_and_cimports_run_one_way(part):
    files = [path for path in SOURCES if part_of(module_of(path)) == part]
    imported = {part_of(name) for path in files for name in imports_of(path)}
    assert imported
    assert imported <= PLUMBING | MAY_IMPORT[part] | {part}


def test_the_layer_test_reads_cimports():
    names = imports_of(SEARCH / "space/space.pyx")
    assert {"lmsearch._fast.forest.Graph", "lmsearch._fast.lm.State"} <= set(names)


def code_in(room):
    text = "".join(path.read_text("utf-8") for path in sorted((SEARCH / room).glob("*.p[xy][dx]")))
    return re.sub(r'""".*?"""|#[^\n]*', "", text, flags=re.DOTALL)


def names_defined_in(room):
    code = code_in(room)
    types = re.findall(r"^c[p]?def (?:class|cppclass|struct|enum) (\w+)", code, re.MULTILINE)
    functions = re.findall(r"^(?:cp?)?def [^(=\n]*?(\w+)\(", code, re.MULTILINE)
    constants = re.findall(r"^(?:    |cdef \w+ )([A-Z][A-Z_]+)(?: = |\s*$)", code, re.MULTILINE)
    return {*types, *functions, *constants}


def rooms_used_by(room):
    """The rooms are included into one module, so they use each other's names with no cimport."""
    used = set(re.findall(r"(?<![.\w])(?:[A-Z]\w+|\w+(?=\())", code_in(room)))
    used -= set(re.findall(r"def [^(=\n]*?(\w+)\(", code_in(room)))
    return {other for other in ROOMS if other != room and used & names_defined_in(other)}


def test_the_rooms_of_compiled_search_depend_one_way():
    assert {path.parent.name for path in SEARCH.glob("*/*.pyx")} == set(ROOMS)
    assert {room: rooms_used_by(room) for room in ROOMS} == ROOMS


def test_no_modules_import_each_other():
    files = {module_of(path): path for path in SOURCES if path.suffix == ".py"}
    imported = {
        module: {n for name in imports_of(path) for n in (name, name.rpartition(".")[0])}
        for module, path in files.items()
    }
    assert set(TopologicalSorter(imported).static_order()) > set(files)


def test_compiled_code_imports_only_the_errors():
    compiled = [path for path in SOURCES if path.suffix in (".pyx", ".pxd")]
    imported = {name.split(".")[1] for path in compiled for name in imports_of(path)}
    assert imported == {"errors", "_fast"}


@pytest.mark.parametrize("folder", sorted(PACKAGE.glob("_fast/[a-z]*")), ids=lambda path: path.name)
def test_a_compiled_folder_has_a_stub_and_includes_its_files(folder):
    assert (folder / "__init__.pyi").exists()
    listed = "".join(path.read_text(encoding="utf-8") for path in folder.glob("__init__.p[xy][dx]"))
    files = [path.relative_to(folder).as_posix() for path in folder.rglob("[a-z]*.p[xy][dx]")]
    assert sorted(re.findall(r'include "(.*)"', listed)) == sorted(files)


def foreign_private_attributes(source):
    """Those that a module uses on something else than `self`, but does not define."""
    own, used = {"_replace", "_getframe", "_exit"}, set()  # The standard library documents them.
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef):
            own.add(node.name)
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            own.add(node.target.id)
        elif isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr):
            is_own = ast.unparse(node.value) in ("self", "cls", "super()")
            (own if is_own else used).add(node.attr)
    return used - own


def test_no_module_reaches_into_another():
    assert foreign_private_attributes("self._own, other._own, lm._store") == {"_store"}
    python = (path for path in SOURCES if path.suffix == ".py")
    reaches = {path: foreign_private_attributes(path.read_text("utf-8")) for path in python}
    assert {path: names for path, names in reaches.items() if names} == {}


def test_the_version_is_the_installed_one(command):
    assert command("--version").stdout == f"lmsearch {ls.__version__}\n"
    assert ls.__version__ == version("lmsearch")


def test_importing_the_package_imports_no_extra():
    script = "import sys; from lmsearch import *; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "lmsearch.search" in modules
    assert not {"hypothesis", "rich", "torch", "matplotlib", "kenlm", "sacrebleu"} & set(modules)


@pytest.mark.parametrize(
    "check",
    [
        "'numpy' not in sys.modules",
        "set(dir(ls)) > set(ls.__all__)",
        "ls.trees.Tree is ls.Tree",
        "not hasattr(ls, 'nothing')",
    ],
)
def test_names_are_imported_at_first_use(check):
    subprocess.run(
        [sys.executable, "-c", f"import sys, lmsearch as ls; assert {check}"], check=True
    )


def test_a_command_imports_no_other(command, samples):
    logging = {**os.environ, "PYTHONVERBOSE": "1"}
    log = command("score", "--lm", samples / "tiny.arpa", env=logging).stderr
    modules = set(re.findall(r"import 'lmsearch\.(\S+)'", log))
    assert "cli.commands.score" in modules
    assert not {"_api", "cli.commands.decode", "search", "lm.estimation"} & modules


def test_a_comparison_is_passed_to_sort_by_its_address():
    """Cython spells out a bare function's type, and libc++'s sort then jumps into the stack."""
    text = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.pyx"))
    comparisons = re.findall(r"sort\(.*, (&?\w+)\)$", text, re.MULTILINE)
    assert comparisons
    assert [name for name in comparisons if not name.startswith("&")] == []
