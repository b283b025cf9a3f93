"""Checks that a level's arrays are large enough for every read, whatever they hold."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..core cimport NONE, address

cdef enum:
    FLOAT_BITS = 32
    MOST_KEY_BITS = 30


cdef TrieLevel view_level(source, size_t suffix_count) except *:
    cdef TrieLevel level
    level.count = source.count
    level.key_bits = source.key_bits
    level.extends_bits = source.extends_bits
    if level.count >= NONE or level.key_bits > MOST_KEY_BITS or level.extends_bits not in (0, 2):
        raise ValueError("a level of the trie has an impossible shape")
    level.row_bits = level.key_bits + level.extends_bits
    level.prob = add_field(&level.row_bits, source.prob_palette)
    level.backoff = add_field(&level.row_bits, source.backoff_palette)
    level.rest = add_field(&level.row_bits, source.rest_palette) if source.has_rest else level.prob
    level.rows = <const uint8_t*>address(
        source.rows, "uint8", level.count * level.row_bits // 8 + SPARE_BYTES
    )
    level.starts = view_pointers(source, suffix_count)
    return level


cdef Pointers view_pointers(source, size_t last_index) except *:
    cdef size_t cells = (last_index // BLOCK_SIZE + 2) * sizeof(PointerBlock) // sizeof(uint32_t)
    return Pointers(
        <const PointerBlock*>address(source.pointer_blocks, "uint32", cells),
        <const uint8_t*>address(source.pointer_lows, "uint8", SPARE_BYTES),
        8 * (source.pointer_lows.size - SPARE_BYTES),
    )


cdef Field add_field(uint64_t* row_bits, palette) except *:
    cdef Field field = Field(row_bits[0], FLOAT_BITS, NULL)
    if palette is not None:
        field.width = min((palette.size - 1).bit_length(), FLOAT_BITS)
        field.palette = <const float*>address(palette, "float32", <size_t>1 << field.width)
    row_bits[0] += field.width
    return field
