"""Pruning, merging and quantizing a model's n-grams."""
