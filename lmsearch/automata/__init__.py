"""Constraints on the output, as automata. They know words and forests, and no model."""
