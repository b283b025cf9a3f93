from libc.stdint cimport uint64_t

cdef enum:
    PROBES = 3

cdef extern from *:
    """
    #include <cstdint>
    static inline uint64_t lms_reread(const uint64_t* place) {
        return *(const volatile uint64_t*)place;
    }
    """
    uint64_t reread "lms_reread"(const uint64_t* place) noexcept nogil

# Mapped memory that the handler of bus errors may blank. A region is reused, but never freed.
cdef struct Region:
    char* start
    size_t size  # 0 if it is free.
    bint is_lost
    Region* next


cdef class MappedFile:
    cdef readonly str name
    cdef object shared, private  # The `mmap` objects.
    cdef Region* whole
    cdef Region* last_page
    cdef const uint64_t* probes[PROBES]
    cdef uint64_t[PROBES] expected

    cdef int refuse(self) except -1


cdef inline int check_mapped(MappedFile file) except -1 nogil:
    """Raises if the file has been written over. Call it before and after reading."""
    cdef int probe
    if file is None:
        return 0
    for probe in range(PROBES):
        if reread(file.probes[probe]) != file.expected[probe]:
            file.whole.is_lost = True
    if file.whole.is_lost:
        with gil:
            file.refuse()
    return 0
