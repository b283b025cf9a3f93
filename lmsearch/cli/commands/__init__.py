"""A module for each command: `add_arguments` and `run`, or `COMMANDS`."""
