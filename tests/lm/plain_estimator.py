"""Estimation straight from the formulas, with dictionaries: the oracle for the streaming one."""

import math
from collections import Counter, defaultdict

SPECIAL = [("<unk>",), ("<s>",), ("</s>",)]


def discounts_of(counts):
    t = Counter(counts)
    if t[1] and t[2] and t[3]:
        y = t[1] / (t[1] + 2 * t[2])
        found = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
        if min(found) > 0:
            return [0, *found]
    return [0, 0.5, 1, 1.5]


def count_ngrams(sentences, order):
    counts = Counter(dict.fromkeys(SPECIAL, 0))
    for words in sentences:
        line = ("<s>", *words, "</s>")
        for end in range(2, len(line) + 1):
            counts.update(line[start:end] for start in range(max(0, end - order), end))
    return counts


def estimate(sentences, order, smoothing="kneser-ney", prune=(0,), vocabulary=None, required=()):
    """A dictionary from n-grams to their log probability and backoff."""
    raw = count_ngrams(sentences, order)
    raw.update({(word,): 0 for word in required})
    kneser_ney = smoothing == "kneser-ney"
    predecessors = Counter(ngram[1:] for ngram in raw)
    counts = {g: predecessors[g] if kneser_ney and predecessors[g] else raw[g] for g in raw}
    kept = set(SPECIAL) | {
        ngram
        for ngram, count in raw.items()
        if count > prune[min(len(ngram), len(prune)) - 1]
        and (vocabulary is None or all(w in vocabulary or (w,) in SPECIAL for w in ngram))
    }
    kept |= {(word,) for word in required}
    probs = {(): 1 / (sum(len(ngram) == 1 for ngram in kept) - 1)}
    backoffs = {}
    for length in range(1, order + 1):
        level = [ngram for ngram in raw if len(ngram) == length]
        discounts = discounts_of(counts[g] for g in level) if kneser_ney else [0] * 4
        families = defaultdict(list)
        for ngram in level:
            families[ngram[:-1]].append(ngram)
        for context, family in families.items():
            novel = 0 if kneser_ney else sum(counts[ngram] > 0 for ngram in family)
            total = sum(counts[ngram] for ngram in family) + novel
            own = {g: (counts[g] - discounts[min(counts[g], 3)]) / total for g in kept & {*family}}
            backoffs[context] = 1 - sum(own.values())
            probs |= {g: share + backoffs[context] * probs[g[1:]] for g, share in own.items()}
    probs[("<s>",)] = 1
    return {g: (math.log10(probs[g]), math.log10(backoffs.get(g, 1))) for g in kept}


def read_entries(path):
    """The same kind of dictionary, from an ARPA file."""
    lines = path.read_text(encoding="utf-8").split("\n")
    rows = [[*line.split("\t"), 0] for line in lines if "\t" in line]
    return {tuple(row[1].split(" ")): (float(row[0]), float(row[2])) for row in rows}


def largest_difference(entries, others):
    assert entries.keys() == others.keys()
    return max(abs(a - b) for g in entries for a, b in zip(entries[g], others[g], strict=True))
