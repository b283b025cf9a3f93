"""Vectors of plain structs as bytes, for pickles. A struct that is packed must keep its layout."""

from libcpp.vector cimport vector

cdef extern from *:
    """
    #include <cstring>
    #include <vector>
    template <class T> PyObject* lms_pack(const std::vector<T>& items) {
        return PyBytes_FromStringAndSize((const char*)items.data(), items.size() * sizeof(T));
    }
    template <class T> void lms_unpack(std::vector<T>& items, PyObject* data) {
        items.resize(PyBytes_GET_SIZE(data) / sizeof(T));
        if (items.size()) memcpy(items.data(), PyBytes_AS_STRING(data), items.size() * sizeof(T));
    }
    """
    bytes pack "lms_pack"[T](const vector[T]& items)
    void unpack "lms_unpack"[T](vector[T]& items, bytes data) except +


cdef inline list pack_words(Words* words):
    cdef Text word
    cdef size_t number
    spellings = []
    for number in range(words.size()):
        word = words.spelling(number)
        spellings.append(word.start[:size_of(word)])
    return spellings


cdef inline int unpack_words(Words* words, list spellings) except -1:
    cdef const char* start
    for spelling in spellings:
        start = spelling
        words.add(Text(start, start + len(spelling)))
    return 0


cdef inline bytes pack_pairs(PairMap* pairs):
    """Without the empty slots, so that the hash function is free to change."""
    cdef vector[PairSlot] used
    cdef PairSlot slot
    for slot in pairs.slots:
        if slot.value != NONE:
            used.push_back(slot)
    return pack(used)


cdef inline int unpack_pairs(PairMap* pairs, bytes data) except -1:
    cdef vector[PairSlot] used
    cdef PairSlot slot
    unpack(used, data)
    pairs.reset(used.size())
    for slot in used:
        pairs.setdefault(slot.first, slot.second, slot.value)
    return 0
