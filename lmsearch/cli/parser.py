"""`lmsearch parser`. Torch is imported only by the subcommands that need it."""

from lmsearch.cli import parser_eval, parser_parse, parser_train

SUMMARY = "Train, run and score the constituency parser."
EXAMPLE = "lmsearch parser parse --model gum.parser < test.en"

COMMANDS = {"train": parser_train, "parse": parser_parse, "eval": parser_eval}
