"""The public interface is a promise. `interface.txt` may gain lines and optional arguments."""

import argparse
import ast
import importlib
import inspect
import re
import sys
from functools import cached_property
from pathlib import Path
from types import FunctionType

import pytest

from lmsearch import cli

MODULES = ["", ".backends", ".compat.kenlm", ".parser", ".pictures", ".readable", ".seams"]
MODULES = [
    f"lmsearch{name}"
    for name in [*MODULES, ".targets", ".testing", ".torch", ".training", ".trees"]
]
ONLY_GIVEN = {"Cell", "Driver", "Grammar", "Hypothesis", "Parser", "Result", "Rule", "Scorer"}
ONLY_GIVEN |= {"Configuration", "Explanation", "PlacedEdge", "System", "Translation"}
# Of numpydoc's checks: where quotes stand, the mood and case of prose, and optional sections.
MATTERS_OF_STYLE = {"GL01", "GL02", "SS02", "SS05", "PR06", "PR08", "RT04", "ES01", "SA01", "EX01"}
COMMAND = "lmsearch "
HERE = Path(__file__).parent
SPECIAL_METHODS = {"__call__", "__contains__", "__getitem__", "__iter__", "__len__"}


def signature_of(function):
    """Without annotations, which differ between Pythons, and without private arguments."""
    parameters = inspect.signature(function).parameters.values()
    plain = [p.replace(annotation=p.empty) for p in parameters if not p.name.startswith("_")]
    return re.sub(r"<class '[\w.]*\.(\w+)'>", r"\1", str(inspect.Signature(plain)))


def attributes_of(kind):
    """What instances have that their class does not: fields, and what is set on `self`."""
    nodes = ast.walk(ast.parse(inspect.getsource(kind)))
    assigned = [n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)]
    return {
        *inspect.get_annotations(kind),
        *(n.attr for n in assigned if ast.unparse(n.value) == "self"),
    }


def lines_of(name, value):
    if not inspect.isclass(value):
        yield name + (signature_of(value) if inspect.isfunction(value) else "")
        return
    members = vars(value)
    is_made = {"__init__", "__new__"} & set(members) and not members.get("_is_protocol")
    yield name + (signature_of(value) if is_made and value.__name__ not in ONLY_GIVEN else "")
    names = {*members, *attributes_of(value)}
    for member in sorted(m for m in names if not m.startswith("_") or m in SPECIAL_METHODS):
        found = getattr(value, member, None)
        yield f"{name}.{member}" + (
            signature_of(found) if callable(found) and not inspect.isclass(found) else ""
        )


def flags_of(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from flags_of(command)
        elif action.dest != "help":
            parts = [parser.prog, *(action.option_strings or [action.dest.upper()])]
            parts += ["|".join(action.choices or ()), str(action.nargs or "")]
            parts += ["required"] if action.option_strings and action.required else []
            yield " ".join(filter(None, parts))


def names_of(module):
    if module == "lmsearch.parser":
        pytest.importorskip("torch")
    return importlib.import_module(module).__all__


def promised(part):
    """The lines of one module, or those of the command."""
    parts = sorted([*MODULES, COMMAND], key=len, reverse=True)
    lines = (HERE / "interface.txt").read_text().splitlines()
    return [line for line in lines if next(filter(line.startswith, parts)) == part]


def interface_of(module):
    for name in names_of(module):
        yield from lines_of(f"{module}.{name}", getattr(sys.modules[module], name))


@pytest.mark.parametrize("module", MODULES)
def test_names_and_signatures_are_as_promised(module):
    assert list(interface_of(module)) == promised(module)


def test_flags_are_as_promised():
    assert list(flags_of(cli._parser())) == promised(COMMAND)


def documented_in(module):
    """Each public class, function, method and property, after its full name."""
    for name in names_of(module):
        value = getattr(sys.modules[module], name)
        if callable(value):
            yield f"{module}.{name}", value
        for member, found in vars(value).items() if inspect.isclass(value) else ():
            is_public = not member.startswith("_") or member == "__call__"
            if is_public and isinstance(
                found, FunctionType | classmethod | property | cached_property
            ):
                yield f"{module}.{name}.{member}", getattr(value, member)


def faults_in(name, value):
    from numpydoc.validate import validate

    if isinstance(value, property | cached_property):
        return [] if value.__doc__ else ["it has no docstring"]
    # Users get these from the library, or only imitate them, so their constructors are private.
    is_given = inspect.isclass(value) and (
        value.__name__ in {*ONLY_GIVEN, "Derivation", "State"}
        or getattr(value, "_is_protocol", False)
    )
    ignored = MATTERS_OF_STYLE | ({"PR01"} if is_given else set())
    return [message for code, message in validate(name)["errors"] if code not in ignored]


@pytest.mark.parametrize("module", MODULES)
def test_numpydoc_finds_every_argument_documented(module):
    faults = {name: faults_in(name, value) for name, value in documented_in(module)}
    assert faults
    assert {name: found for name, found in faults.items() if found} == {}


def test_an_undocumented_argument_is_found():
    assert "not documented" in str(faults_in("lmsearch.search.protocol.run", None))


@pytest.mark.parametrize("module", MODULES)
def test_the_reference_has_every_name_and_argument(module):
    """`docs/reference/generate` brings it up to date."""
    reference = (HERE.parent / "docs" / "api.md").read_text(encoding="utf-8")
    for name, value in documented_in(module):
        arguments = re.findall(r"^ *\**(\w+)(?:,| :)", inspect.getdoc(value), re.MULTILINE)
        missing = [
            a for a in [name.rpartition(".")[2], *arguments] if a.strip("_") not in reference
        ]
        assert not missing, name
