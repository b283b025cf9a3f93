"""Synchronous context-free grammars."""
