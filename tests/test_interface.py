"""The public interface is a promise. `interface.txt` may gain lines and optional arguments."""

import argparse
import importlib
import inspect
import re
from pathlib import Path

import pytest

from lmsearch import cli

MODULES = ["", ".backends", ".compat.kenlm", ".parser", ".pictures", ".readable", ".seams"]
MODULES = [f"lmsearch{name}" for name in [*MODULES, ".testing", ".trees"]]
ONLY_GIVEN = {"Cell", "Driver", "Grammar", "Hypothesis", "Parser", "Result", "Rule", "Scorer"}
HERE = Path(__file__).parent

pytest.importorskip("torch")


def signature_of(function):
    """Without annotations, which differ between Pythons, and without private arguments."""
    parameters = inspect.signature(function).parameters.values()
    plain = [p.replace(annotation=p.empty) for p in parameters if not p.name.startswith("_")]
    return re.sub(r"<class '[\w.]*\.(\w+)'>", r"\1", str(inspect.Signature(plain)))


def lines_of(name, value):
    if not inspect.isclass(value):
        yield name + (signature_of(value) if inspect.isfunction(value) else "")
        return
    members = vars(value)
    is_made = {"__init__", "__new__"} & set(members) and not members.get("_is_protocol")
    yield name + (signature_of(value) if is_made and value.__name__ not in ONLY_GIVEN else "")
    for member in sorted(m for m in members if not m.startswith("_")):
        found = getattr(value, member)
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


def interface():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            yield from lines_of(f"{module.__name__}.{name}", getattr(module, name))
    yield from flags_of(cli._parser())


def test_names_signatures_and_flags_are_as_promised():
    assert list(interface()) == (HERE / "interface.txt").read_text().splitlines()


@pytest.mark.parametrize("module", MODULES)
def test_the_reference_has_every_name(module):
    reference = (HERE.parent / "docs" / "api.md").read_text(encoding="utf-8")
    assert set(importlib.import_module(module).__all__) <= set(re.findall(r"`(\w+)", reference))
