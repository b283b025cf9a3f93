"""No command writes over what it reads. These walk the parsers, so a new flag is covered."""

import argparse
import os
import subprocess
import sys
from itertools import product

import pytest

from lmsearch import cli
from lmsearch.cli.paths import INPUTS, Use

# The arguments that take free text, and name no file.
NOT_PATHS = {"device", "scheduler", "feature", "goal", "default_label", "memory", "size", "set"}
NOT_PATHS |= {"prompt", "languages"}
LINKS = {"itself": None, "a symbolic link": os.symlink, "a hard link": os.link}


def commands_in(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from commands_in(command)
            return
    yield parser


COMMANDS = {
    command.prog.removeprefix("lmsearch "): command for command in commands_in(cli._parser())
}


def using(command, *uses):
    return [action for action in command._actions if action.type in uses]


def line_of(command, values):
    """The command's name, these values by action, and stand-ins for what else it requires."""
    groups = [g._group_actions for g in command._mutually_exclusive_groups if g.required]
    needed = [actions[0] for actions in groups if values.keys().isdisjoint(actions)]
    words = command.prog.split()[1:]
    for action in sorted(command._actions, key=lambda action: bool(action.option_strings)):
        if action in values or action.required or action in needed:
            other = f"{action.dest}.svg" if isinstance(action.type, Use) else "1"
            words += [*action.option_strings[-1:], str(values.get(action, other))]
    return words


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """In this process, and with only the checks that all commands share."""
    monkeypatch.chdir(tmp_path)
    for name, module in list(sys.modules.items()):
        if name.startswith("lmsearch.cli.commands.") and hasattr(module, "run"):
            monkeypatch.setattr(module, "run", lambda _: pytest.fail("the work began"))
            monkeypatch.delattr(module, "complete", raising=False)
    monkeypatch.setattr(cli.gc, "freeze", lambda: None)

    def run(words):
        assert cli.main(words) == 1
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize("name", COMMANDS)
def test_every_argument_says_whether_it_is_a_path(name):
    free = [a for a in COMMANDS[name]._actions if not (a.type or a.choices or a.nargs == 0)]
    assert {action.dest for action in free} <= NOT_PATHS


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("name", [n for n, c in COMMANDS.items() if using(c, Use.WRITE, Use.FILL)])
def test_no_output_is_an_input(run, write, tmp_path, name, link):
    command, mine = COMMANDS[name], write("mine", "mine")
    alias = tmp_path / "alias" if LINKS[link] else mine
    if LINKS[link]:
        LINKS[link](mine, alias)
    for read, written in product(using(command, *INPUTS), using(command, Use.WRITE, Use.FILL)):
        error = run(line_of(command, {read: mine, written: alias}))
        assert f"the output {alias} is also an input, as {mine}" in error
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("name", [n for n, c in COMMANDS.items() if len(using(c, *INPUTS)) > 1])
def test_standard_input_is_read_only_once(run, name):
    first, *others = using(COMMANDS[name], *INPUTS)
    for other in others:
        line = line_of(COMMANDS[name], {first: "-", other: "-"})
        assert "cannot both read standard input" in run(line)


@pytest.mark.parametrize("name", [n for n, c in COMMANDS.items() if using(c, Use.SPILL)])
def test_a_missing_temporary_folder_is_named_before_any_work(run, write, name):
    command = COMMANDS[name]
    for action in using(command, *INPUTS):
        write("", f"{action.dest}.svg")
    [spill] = using(command, Use.SPILL)
    assert "absent: No such file" in run(line_of(command, {spill: "absent"}))


def test_rules_and_sentences_cannot_share_standard_input(command, toy):
    flags = "decode", "--grammar", "-", "--weights", toy / "toy.weights"
    error = command(*flags, stdin="[X] ||| a ||| b\n", status=1).stderr
    assert "the input and --grammar cannot both read standard input" in error


@pytest.mark.parametrize("redirection", ["-o text < text", "text >> text"])
def test_a_redirected_file_counts_too(write, tmp_path, redirection):
    text = write("a b\n", "text")
    line = f"{sys.executable} -m lmsearch estimate --order 1 {redirection}"
    done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, text.read_text()) == (1, "a b\n")
    assert "is also an input" in done.stderr


def test_outputs_that_are_only_implied_count_too(command, toy, write, tmp_path):
    text = write("a b\n", "en.order1.arpa")
    flags = "estimate", text, "--order", 2, "--rest", "lower", "-o", tmp_path / "en.arpa"
    assert "is also an input" in command(*flags, status=1).stderr
    references, rules = write("a\n", "tuned.checkpoint"), toy / "toy.scfg"
    flags = "tune", "--references", references, "--grammar", rules, "-o", tmp_path / "tuned"
    assert "is also an input" in command(*flags, status=1).stderr
    assert (text.read_text(), references.read_text()) == ("a b\n", "a\n")


def test_a_file_of_a_system_or_a_configuration_is_an_input(command, samples, stored, write):
    references, own = write("the cat\n"), stored / "v1.system" / "system.json"
    flags = "tune", "--references", references, "--system", own.parent, "--iterations", -1
    assert "would replace a file of the input" in command(*flags, "-o", own, status=1).stderr
    weights = write("Glue 1\n", "weights")
    config = write(f"formalism=scfg\ngrammar={samples}/cdec.rules\nweights={weights}\n", "ini")
    flags = "tune", "--references", references, "--config", config, "-o", weights
    assert "is also an input" in command(*flags, stdin="le chat\n", status=1).stderr


def test_two_outputs_are_not_one_file(command, toy, tmp_path):
    flags = "tune", "--references", toy / "toy.fr", "--grammar", toy / "toy.scfg"
    same = "-o", tmp_path / "a", "--checkpoint", tmp_path / "a"
    assert "two outputs would both be written to" in command(*flags, *same, status=1).stderr
