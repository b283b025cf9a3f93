"""A mapped file that notices when it is written over, with no system call.

Copying onto a file first truncates it. That takes away even a page that we have changed in private,
so a mark on such a page shows it afterwards. A read in the meantime is a bus error, whose handler
turns the whole map into zeros, so that the work in hand can reach its next check. Two more probes
show a file that is rewritten with no truncation.
"""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from libc.signal cimport SIGBUS, raise_
from libc.stdlib cimport calloc
from posix.mman cimport MAP_ANON, MAP_FAILED, MAP_FIXED, MAP_PRIVATE, PROT_READ
from posix.mman cimport mmap as map_memory
from posix.signal cimport SA_SIGINFO, sigaction, sigaction_t, sigemptyset, siginfo_t

import mmap

import numpy as np

cdef enum:
    HEADER_PROBE = 2  # In eights of bytes. An `.lms` file has its header's checksum there.

cdef uint64_t MARK = 0x6B72616D2D736D6CULL
cdef Region* regions = NULL
cdef sigaction_t former_action


@cython.final
@cython.no_gc_clear
cdef class MappedFile:
    """A read-only buffer. `shared` maps all of the file that is open as `descriptor`."""

    def __cinit__(self, shared not None, int descriptor, str name not None):
        cdef size_t size = len(shared)
        cdef size_t tail = (size - 1) % mmap.PAGESIZE + 1
        self.name, self.shared = name, shared
        self.private = mmap.mmap(descriptor, tail, access=mmap.ACCESS_COPY, offset=size - tail)
        self.whole, self.last_page = watch(self.shared), watch(self.private)
        (<uint64_t*>self.last_page.start)[0] = MARK
        self.probes[0] = <const uint64_t*>self.last_page.start
        self.probes[1] = <const uint64_t*>self.whole.start + HEADER_PROBE
        self.probes[2] = <const uint64_t*>self.whole.start + size // (2 * sizeof(uint64_t))
        for probe in range(PROBES):
            self.expected[probe] = reread(self.probes[probe])

    def __dealloc__(self):
        if self.whole:
            self.whole.size = 0
        if self.last_page:
            self.last_page.size = 0

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.whole.start, self.whole.size, True, flags)

    def check(self):
        check_mapped(self)

    cdef int refuse(self) except -1:
        cause = "the file was written over, or could not be read, while in use; load it again"
        raise FormatError(self.name, None, cause)


cdef Region* watch(mapping) except NULL:
    global regions
    cdef Region* region = regions
    if not regions:
        handle_bus_errors()
    while region and region.size:
        region = region.next
    if not region:
        region = <Region*>calloc(1, sizeof(Region))
        if not region:
            raise MemoryError
        region.next = regions
        regions = region
    region.start, region.is_lost = <char*>address(np.frombuffer(mapping, "u1"), "uint8", 1), False
    region.size = len(mapping)
    return region


cdef void handle_bus_errors() noexcept:
    cdef sigaction_t action
    action.sa_sigaction, action.sa_flags = on_bus_error, SA_SIGINFO
    sigemptyset(&action.sa_mask)
    sigaction(SIGBUS, &action, &former_action)


cdef void on_bus_error(int number, siginfo_t* fault, void* context) noexcept nogil:
    """One that is not in a region of ours goes to the former handler."""
    cdef Region* region = regions
    cdef int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANON
    while region and <size_t>(<char*>fault.si_addr - region.start) >= region.size:
        region = region.next
    if region:
        region.is_lost = True
        if map_memory(region.start, region.size, PROT_READ, flags, -1, 0) != MAP_FAILED:
            return
    sigaction(SIGBUS, &former_action, NULL)
    raise_(SIGBUS)
