"""Hypergraphs and their rules. Nothing here knows of a model."""

include "rules.pyx"
include "graph.pyx"
include "outline.pyx"
include "rule_ranking.pyx"
include "deficits.pyx"
include "graph_writer.pyx"
include "lazy_edges.pyx"
