"""Numeric types and machine hints that every module shares."""

from libc.stdint cimport uint32_t, uint64_t

ctypedef uint32_t Index  # A position in one of the flat arrays.
ctypedef uint32_t Word  # A position in a vocabulary.

cdef struct Range:
    Index begin
    Index end

cdef extern from *:
    """
    #include <stdint.h>
    #include <sys/mman.h>
    static inline uint64_t lms_scale(uint64_t hash, uint64_t size) {
        return (uint64_t)(((unsigned __int128)hash * size) >> 64);
    }
    static inline void lms_prefetch(const void* address) {
        __builtin_prefetch(address);
        __asm__ volatile("");  // Or GCC drops the calls to a function that only prefetches.
    }
    template <class Vector, class T>
    __attribute__((always_inline)) inline void lms_append(Vector& items, T item) {
        const auto copy = item;  // Cython can make T a reference, into the array that moves.
        items.emplace_back() = copy;
    }
    template <class T> void lms_assign(T& target, const T& source) { target = source; }
    static inline void lms_prefer_huge_pages(void* start, size_t bytes) {
    #ifdef MADV_HUGEPAGE
        const uintptr_t offset = (uintptr_t)start % 4096;
        if (bytes >= (4u << 20)) madvise((char*)start - offset, bytes + offset, MADV_HUGEPAGE);
    #endif
    }
    template <class Vector> void lms_make_room(Vector& items, size_t count) {
        items.reserve(count);
        lms_prefer_huge_pages(items.data(), count * sizeof(*items.data()));
    }
    """
    const Index NONE "UINT32_MAX"
    const uint64_t GOLDEN "0x9E3779B97F4A7C15ULL"  # 2**64 over the golden ratio; odd.

    # Maps a hash onto range(size), keeping the order of hashes.
    uint64_t scale "lms_scale"(uint64_t hash, uint64_t size) noexcept nogil
    void prefer_huge_pages "lms_prefer_huge_pages"(void* start, size_t bytes) noexcept nogil
    # Reserves it. Touching a large array for the first time costs less on huge pages.
    void make_room "lms_make_room"[Vector](Vector& items, size_t count) except + nogil
    # Unlike `=`, it raises MemoryError instead of aborting.
    void assign "lms_assign"[T](T& target, const T& source) except + nogil
    int trailing_zeros "__builtin_ctzll"(uint64_t bits) noexcept nogil
    # `push_back` copies a new struct by way of the stack, and the processor stalls on that copy.
    void append "lms_append"[Vector, T](Vector& items, T item) except + nogil
    void prefetch "lms_prefetch"(const void* address) noexcept nogil

cdef enum:
    PREFETCH_DISTANCE = 32  # How many lookups ahead a batch asks for memory.


cdef inline uint64_t hash_pair(Index first, Index second) noexcept nogil:
    return ((<uint64_t>first << 32) | second) * GOLDEN


cdef inline Py_ssize_t as_index(size_t size, size_t limit=NONE) except -1 nogil:
    """The size of an array, as the index of the next item."""
    if size >= limit:
        with gil:
            raise MemoryError(f"an internal table outgrew its {limit:,} items")
    return size
