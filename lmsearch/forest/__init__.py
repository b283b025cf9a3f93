"""Hypergraphs: their edges, weights, derivations and files."""
