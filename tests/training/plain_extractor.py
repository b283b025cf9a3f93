"""Extraction as the papers define it: list every phrase pair of every sentence, and count."""

from collections import Counter, defaultdict
from itertools import combinations, pairwise, product
from math import log10


def translation_of(span, links):
    """The target span that makes a phrase pair with a source span, or None."""
    inside = [target for source, target in links if span[0] <= source < span[1]]
    if not inside:
        return None
    low, high = min(inside), max(inside) + 1
    is_closed = all(span[0] <= source < span[1] for source, target in links if low <= target < high)
    return (low, high) if is_closed else None


def side_of(words, span, gaps):
    """Its words and gap numbers, and where each word is in it."""
    side, places, position = [], {}, span[0]
    starts = {gap[0]: number for number, gap in enumerate(gaps)}
    while position < span[1]:
        if position in starts:
            side.append(starts[position])
            position = gaps[starts[position]][1]
        else:
            places[position] = len(side)
            side.append(words[position])
            position += 1
    return tuple(side), places


def rule_of(pair, span, gaps):
    source, target, links = pair
    outer, *inner = (translation_of(some, links) for some in (span, *gaps))
    (left, sources), (right, targets) = side_of(source, span, gaps), side_of(target, outer, inner)
    return left, right, tuple(sorted((sources[s], targets[t]) for s, t in links if s in sources))


def core_of(side):
    return side[isinstance(side[0], int) : len(side) - isinstance(side[-1], int)]


def blanked(side):
    return tuple(None if isinstance(item, int) else item for item in side)


def placings(length, limits):
    """Each way to choose words and gaps that starts and ends with a word: (span, gaps)."""
    for start, stop in combinations(range(length + 1), 2):
        inner = list(combinations(range(start + 1, stop), 2))
        for count in range(limits.max_gaps + 1 if stop - start <= limits.max_span else 0):
            for gaps in combinations(inner, count):
                symbols = stop - start - sum(b - a - 1 for a, b in gaps)
                if all(a[1] < b[0] for a, b in pairwise(gaps)) and symbols <= limits.max_symbols:
                    yield (start, stop), gaps


def cores_in(words, limits):
    return Counter(blanked(side_of(words, *placed)[0]) for placed in placings(len(words), limits))


def hierarchical_instances(pair, limits):
    """Of the phrases that give one rule's words the same gaps, only the smallest counts."""
    aligned = {source for source, _ in pair[2]}
    phrases = [
        span
        for span in combinations(range(len(pair[0]) + 1), 2)
        if {span[0], span[1] - 1} <= aligned and (other := translation_of(span, pair[2]))
        if max(span[1] - span[0], other[1] - other[0]) <= limits.max_span
    ]
    seen = set()
    for span in sorted(phrases, key=lambda span: span[1] - span[0]):
        inner = [some for some in phrases if span[0] <= some[0] and some[1] <= span[1]]
        for gaps in (g for n in range(limits.max_gaps + 1) for g in combinations(inner, n)):
            if all(one[1] < other[0] for one, other in pairwise(gaps)):
                side, places = side_of(pair[0], span, gaps)
                key = side, tuple(places)
                if len(side) <= limits.max_symbols and aligned & set(places) and key not in seen:
                    seen.add(key)
                    yield rule_of(pair, span, gaps)


def hierarchical_rules(pairs, sentence, limits):
    """(source, target) -> (features, alignment), for the cores of a sentence."""
    occurrences = sum((cores_in(source, limits) for source, _, _ in pairs), Counter())
    wanted = cores_in(sentence, limits)
    instances = [
        (left, left, right, links)
        for pair in pairs
        for left, right, links in hierarchical_instances(pair, limits)
        if blanked(core_of(left)) in wanted
    ]
    return scored(instances, lambda left: occurrences[blanked(core_of(left))], pairs)


def cuts_of(tree, start):
    """Each fragment at a tree's root: its text, the spans of its gaps, and its symbols."""
    if not tree.brackets:
        return [(f"({tree.label} {tree.words[0]})", (), 1)]
    choices = []
    for child in tree.children:
        stop = start + len(child.words)
        choices.append([(f"[{child.label}]", ((start, stop),), 1), *cuts_of(child, start)])
        start = stop
    return [
        (f"({tree.label} {one[0]} {other[0]})", one[1] + other[1], one[2] + other[2])
        for one, other in product(*choices)
    ]


def fragments_in(tree, limits, start=0):
    for text, gaps, symbols in cuts_of(tree, start):
        if symbols <= limits.max_symbols and len(gaps) <= limits.max_gaps:
            yield text, (start, start + len(tree.words)), gaps
    for child in tree.children:
        yield from fragments_in(child, limits, start)
        start += len(child.words)


def tree_rules(pairs, trees, tree, limits):
    """(fragment, target) -> (features, alignment), for the fragments of a binary tree."""
    wanted = {text for text, _, _ in fragments_in(tree, limits)}
    occurrences, instances = Counter(), []
    for pair, parsed in zip(pairs, trees, strict=True):
        for text, span, gaps in fragments_in(parsed, limits):
            occurrences[text] += 1
            if text in wanted and all(translation_of(some, pair[2]) for some in (span, *gaps)):
                left, right, links = rule_of(pair, span, gaps)
                instances += [(text, left, right, links)] * (len(right) <= limits.max_span)
    return scored(instances, occurrences.__getitem__, pairs)


def scored(instances, occurrences_of, pairs):
    """Each instance is a name for its source side, the two sides, and its links."""
    sides, alignments = Counter(name for name, *_ in instances), defaultdict(Counter)
    for name, left, right, links in instances:
        alignments[name, left, right][links] += 1
    forward = link_counts(pairs)
    backward = Counter({(target, source): n for (source, target), n in forward.items()})
    rules = {}
    for (name, left, right), counts in alignments.items():
        samples, count = occurrences_of(name), counts.total()
        links = min(counts, key=lambda links: (-counts[links], links))
        sources, targets = ([w for w in side if isinstance(w, str)] for side in (left, right))
        features = {
            "EgivenFCoherent": -log10(count / samples),
            "SampleCountF": log10(1 + samples),
            "CountEF": log10(1 + count),
            "MaxLexFgivenE": lexical_cost(sources, targets, backward),
            "MaxLexEgivenF": lexical_cost(targets, sources, forward),
            "IsSingletonF": sides[name] == 1,
            "IsSingletonFE": count == 1,
            "UnalignedF": len(sources) - len({source for source, _ in links}),
            "UnalignedE": len(targets) - len({target for _, target in links}),
        }
        rules[name, right] = {key: float(value) for key, value in features.items() if value}, links
    return rules


def link_counts(pairs):
    counts = Counter()
    for source, target, links in pairs:
        counts.update((source[s], target[t]) for s, t in links)
        counts.update((w, None) for n, w in enumerate(source) if all(n != s for s, _ in links))
        counts.update((None, w) for n, w in enumerate(target) if all(n != t for _, t in links))
    return counts


def lexical_cost(words, others, counts):
    def probability(word, given):
        total = sum(count for (other, _), count in counts.items() if other == given)
        return total and counts[given, word] / total

    return sum(-log10(max(probability(w, given) for given in [*others, None])) for w in words)
