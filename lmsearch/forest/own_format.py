"""Our own forest files: a line of JSON for the header, and one for each cell."""

import ast
import json
import math
import operator
from collections.abc import Iterator
from typing import Any

from lmsearch._fast.core import Lines, Marker
from lmsearch._fast.forest import Graph
from lmsearch._util.checks import finite, finite_by_name
from lmsearch._util.tokens import BOS, EOS
from lmsearch.errors import FormatError, InputError
from lmsearch.forest.contents import Contents
from lmsearch.forest.conventions import conventions_of
from lmsearch.forest.edges import Bundle, Cell, Edge, add_cell, rules_over
from lmsearch.forest.rule_scores import weights_in

FORMAT = "lmsearch-forest"
# Version 2 has no masks or indices, and version 1 no source sides, alignments or rescored forests.
VERSION = 3


def own_lines(contents: Contents) -> Iterator[str]:
    graph, conventions = contents.graph, contents.conventions
    header = {"format": FORMAT, "version": VERSION, "cells": len(graph)}
    scoring: dict[str, Any] = {
        "conventions": conventions.name,
        "count_markers": conventions.count_markers,
    }
    scoring |= {} if conventions.counts_words else {"rescored": True}
    scoring |= {"indices": graph.table.index_count} if graph.table.index_count else {}
    scoring |= {} if contents.weights is None else {"weights": weights_in(contents)}
    source = {"source": contents.source} if isinstance(contents.source, str) else {}
    yield _to_json({**header, "root": contents.chosen_root, **scoring, **source})
    numbers: dict[range, int] = {}  # Of the edge lists written so far.
    for cell in range(len(graph)):
        bundles = []
        for rules, children in graph.bundles_of(cell):
            is_new = rules not in numbers
            described = rules_over(graph, rules, children) if is_new else ()
            records = list(map(_edge_record, described, map(graph.table.index_of, rules)))
            numbers.setdefault(rules, len(numbers))
            bundles.append({"children": children, "edges": records if is_new else numbers[rules]})
        label, span = graph.annotation(cell)
        yield _to_json({"label": label, "span": span, "bundles": bundles})


def _to_json(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))


def _edge_record(rule: tuple[Any, ...], index: tuple[int, float] | None) -> dict[str, Any]:
    target, score, features, payload, source, alignment = rule
    optional = {
        "bos": BOS in target,
        "eos": EOS in target,
        "masked": score == -math.inf,
        "score": score > -math.inf and score,
        "index": index,
        "features": features,
        "payload": payload is not None and _as_literal(payload),
        "alignment": alignment,
    }
    record: dict[str, Any] = {
        "target": [item for item in target if item is not BOS and item is not EOS]
    }
    if source is not None:
        record["source"] = [[item.value] if isinstance(item, Marker) else item for item in source]
    return record | {key: value for key, value in optional.items() if value}


def _as_literal(payload: object) -> str:
    """A Python literal keeps tuples apart from lists and, unlike a pickle, runs no code."""
    try:
        copy = ast.literal_eval(repr(payload))
        if type(copy) is type(payload) and copy == payload:
            return repr(payload)
    except (ValueError, SyntaxError):
        pass
    raise InputError(
        f"the payload {payload!r} cannot be saved: use strings, bytes, finite numbers, "
        "and tuples, lists, sets and dicts of those"
    )


def read_own(lines: Lines) -> Contents:
    try:
        return _read_records(lines)
    except FormatError:
        raise
    except json.JSONDecodeError as error:
        raise lines.error(f"bad JSON at column {error.colno}: {error.msg}") from None
    except KeyError as error:
        raise lines.error(f"the field {error} is missing") from None
    except (
        TypeError,
        ValueError,
        IndexError,
        SyntaxError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise lines.error(f"a malformed record: {error}") from None


def _read_records(lines: Lines) -> Contents:
    header = json.loads(next(lines))
    if header.get("format") != FORMAT:
        raise lines.error("not a forest file")
    if header["version"] not in range(1, VERSION + 1):
        cause = (
            f"this forest has version {header['version']}, but this release reads 1 to {VERSION}"
        )
        raise lines.error(cause + "; upgrade lmsearch")
    graph = Graph()
    bundles: list[Bundle] = []
    indices: list[tuple[int, float] | None] = []  # By rule, as the graph takes them in.
    while lines.peek() is not None:
        record = json.loads(next(lines))
        lists = (b["edges"] for b in record["bundles"] if not isinstance(b["edges"], int))
        indices += (_read_index(edge.get("index")) for some in lists for edge in some)
        edges = [
            _read_bundle(bundle["edges"], bundles)(*(_cell(graph, n) for n in bundle["children"]))
            for bundle in record["bundles"]
        ]
        add_cell(graph, edges, record["label"], record["span"], is_stored=True)
    if len(graph) != header["cells"]:
        raise lines.error(f"the header promises {header['cells']} cells, but {len(graph)} follow")
    if header.get("indices"):
        graph.table.set_indices(header["indices"], indices)
    root = None if header["root"] is None else _cell(graph, header["root"]).index
    is_rescored = bool(header.get("rescored"))
    conventions = conventions_of(
        header["conventions"], bool(header["count_markers"]), not is_rescored
    )
    contents = Contents(graph, conventions, root)
    contents.source = header.get("source")
    contents.weights = finite_by_name(header["weights"], "weight") if "weights" in header else None
    return contents


def _read_bundle(edges: int | list[dict[str, Any]], earlier: list[Bundle]) -> Bundle:
    if not isinstance(edges, int):
        earlier.append(Bundle(map(_read_edge, edges)))
        return earlier[-1]
    if not 0 <= edges < len(earlier):
        raise ValueError(f"there is no edge list {edges} yet")
    return earlier[edges]


def _read_edge(record: dict[str, Any]) -> Edge:
    target = [BOS] * bool(record.get("bos")) + record["target"] + [EOS] * bool(record.get("eos"))
    payload = ast.literal_eval(record["payload"]) if "payload" in record else None
    source = record.get("source")
    source = source and [Marker(*item) if isinstance(item, list) else item for item in source]
    scores = -math.inf if record.get("masked") else record.get("score", 0), record.get("features")
    return Edge(target, *scores, payload, source, record.get("alignment", ()))


def _read_index(record: Any) -> tuple[int, float] | None:
    return record and (operator.index(record[0]), finite(record[1], "an index's bonus"))


def _cell(graph: Graph, number: object) -> Cell:
    if not isinstance(number, int) or not 0 <= number < len(graph):
        raise ValueError(f"{number!r} is not an earlier cell, so it dangles or closes a cycle")
    return Cell(graph, number)
