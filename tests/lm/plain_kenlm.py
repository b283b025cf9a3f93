"""Writes a model as a KenLM binary, slowly and plainly. The `kenlm` package vouches for it."""

import struct
from itertools import accumulate

KINDS = ["probing", "probing with rests", "trie", "quantized", "compressed", "smallest"]
WRAP = 1 << 64
PROB_BITS, BACKOFF_BITS = 7, 6  # Enough to hold a tiny model's values exactly.


def murmur(word):
    def fold(number):
        return number ^ number >> 47

    factor = 0xC6A4A7935BD1E995
    hashed = len(word) * factor % WRAP
    for start in range(0, len(word), 8):
        block = int.from_bytes(word[start : start + 8], "little")
        if start + 8 <= len(word):
            block = fold(block * factor % WRAP) * factor % WRAP
        hashed = (hashed ^ block) * factor % WRAP
    return fold(fold(hashed) * factor % WRAP)


def closed(model):
    """The entries, with every missing prefix and suffix at the score that backing off gives."""
    parts = {g[i:j] for g in model.entries for j in range(len(g) + 1) for i in range(j)}
    return {g: model.entries.get(g) or (model.logprob(g[:-1], g[-1]), 0) for g in sorted(parts)}


def binary_of(model, kind, *, has_words=True, encoding="utf-8"):
    """No probability of the model may be positive, not even after backing off."""
    number, entries = KINDS.index(kind), closed(model)
    words = [word for word in model.vocabulary if word != "<unk>"]
    if number >= 2:
        words.sort(key=lambda word: murmur(word.encode(encoding)))
    ids = {word: n for n, word in enumerate(["<unk>", *words])}
    prefixes = {ngram[:-1] for ngram in entries}
    levels = [{} for _ in range(model.order)]  # By the ids from the last word back.
    for ngram, (prob, backoff) in entries.items():
        backoff = backoff or (0.0 if ngram in prefixes else -0.0)
        levels[len(ngram) - 1][tuple(ids[word] for word in reversed(ngram))] = prob, backoff
    levels = [dict(sorted(level.items())) for level in levels]
    hashes = [murmur(word.encode(encoding)) for word in words]
    data = b"mmap lm http://kheafield.com/code format version 5\n".ljust(56, b"\0")
    data += struct.pack("<fffIIIQ", 0, 1, -0.5, 1, 2**32 - 1, 0, 1)
    data += struct.pack("<B3xfI?3xI", model.order, 1.5, number, has_words, number >= 2)
    data += struct.pack(f"<{model.order}Q4x", *map(len, levels))
    if number < 2:
        data += probing(levels, hashes, has_rests=number == 1)
    else:
        data = trie(data, levels, hashes, quantized=number % 2, compressed=number >= 4)
    return data + b"".join(word.encode(encoding) + b"\0" for word in ids) * has_words


def hash_table(rows, width):
    table = [None] * max(len(rows) + 1, int(1.5 * len(rows)))
    for hashed, value in rows:
        place = hashed % len(table)
        while table[place]:
            place = (place + 1) % len(table)
        table[place] = struct.pack("<Q", hashed) + value
    return b"".join(row or bytes(8 + width) for row in table)


def probing(levels, hashes, has_rests):
    """The rest costs are made up."""
    suffixes = {key[:-1] for level in levels for key in level}

    def values(key):
        prob, backoff = levels[len(key) - 1][key]
        floats = [abs(prob) if key in suffixes else -abs(prob), backoff, prob / 2 - 1]
        count = 1 if len(key) == len(levels) else 2 + has_rests
        return struct.pack(f"<{count}f", *floats[:count])

    def hash_of(key):
        if len(key) == 1:
            return key[0]
        mixed = hash_of(key[:-1]) * 8978948897894561157 ^ (key[-1] + 1) * 17894857484156487943
        return mixed % WRAP

    width = 8 + 4 * has_rests
    words = [(hashed, struct.pack("<I", n)) for n, hashed in enumerate(hashes, 1)]
    data = struct.pack("<II", 0, len(levels[0])) + hash_table([*words, (0, bytes(4))], 4)
    data += b"".join(map(values, levels[0])) + bytes(width)
    for level in levels[1:]:
        rows = [(hash_of(key), values(key)) for key in level]
        data += hash_table(rows, 4 if level is levels[-1] else width)
    return data


def bits_of(value):
    return int.from_bytes(struct.pack("<f", value), "little")


def palette_of(values, bits, reserved=()):
    codes = list(dict.fromkeys(map(bits_of, [*reserved, *values])))
    return codes + [codes[-1] if codes else 0] * (2**bits - len(codes))


def starts_of(level, longer):
    suffixes = [key[:-1] for key in longer]
    return [0, *accumulate(suffixes.count(key) for key in level)]


def trie(data, levels, hashes, quantized, compressed):
    data += struct.pack(f"<{len(hashes) + 1}Q8x", len(hashes), *hashes)
    palettes = [
        [
            palette_of([prob for prob, _ in level.values()], PROB_BITS),
            palette_of([backoff for _, backoff in level.values()], BACKOFF_BITS, [-0.0, 0.0]),
        ][: 1 if level is levels[-1] else 2]
        for level in levels[1:]
    ]
    if quantized:
        codes = [code for both in palettes for palette in both for code in palette]
        data += struct.pack(f"<3B5x{len(codes)}I", 2, PROB_BITS, BACKOFF_BITS, *codes)
    unigrams = zip([*levels[0].values(), (0, 0)], starts_of(*levels[:2]), strict=True)
    data += b"".join(struct.pack("<ffQ", *values, start) for values, start in unigrams) + bytes(16)
    for level, longer, both in zip(levels[1:], [*levels[2:], None], palettes, strict=True):
        columns = [([key[-1] for key in level], len(levels[0]).bit_length())]
        values = [[bits_of(pair[n]) for pair in level.values()] for n in range(len(both))]
        if quantized:
            coded = zip(values, both, [PROB_BITS, BACKOFF_BITS], strict=False)
            columns += [(list(map(p.index, column)), bits) for column, p, bits in coded][::-1]
        else:
            columns += zip(values, [31, 32], strict=False)
        if longer is not None:
            starts, low = starts_of(level, longer), len(longer).bit_length()
            if compressed:
                data, low = with_high_bits(data, starts)
            columns.append((starts, low))
        data += packed(columns, len(level) + 1)
    return data


def with_high_bits(data, starts):
    bits = starts[-1].bit_length()
    sizes = {low: 64 * (starts[-1] >> low) + len(starts) * low for low in range(bits, -1, -1)}
    low = min(sizes, key=sizes.get)
    highs = range((starts[-1] >> low) + 1)
    firsts = [sum(start >> low < high for start in starts) for high in highs]
    padding = -len(data) % 8
    array = bytes([0, 255]) + bytes(padding + 6) + struct.pack(f"<{len(firsts)}Q", *firsts)
    return data + array + bytes(7 - padding), low


def packed(columns, rows):
    row_bits, number, offset = sum(bits for _, bits in columns), 0, 0
    for values, bits in columns:
        for row, value in enumerate(values):
            number |= value % 2**bits << row * row_bits + offset
        offset += bits
    return number.to_bytes((rows * row_bits + 7) // 8 + 8, "little")
