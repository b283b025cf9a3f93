"""`lmsearch parser`. Torch is imported only by the subcommands that need it."""

from lmsearch.cli.commands.parser import eval as evaluate
from lmsearch.cli.commands.parser import parse, train

SUMMARY = "Train, run and score the constituency parser."
EXAMPLE = "lmsearch parser parse --model gum.parser < test.en"

COMMANDS = {"train": train, "parse": parse, "eval": evaluate}
