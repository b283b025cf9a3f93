"""Lets Ctrl-C stop a loop that runs without the GIL."""

from cpython.exc cimport PyErr_CheckSignals
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

cdef enum:
    TICKS_PER_CLOCK_READ = 1024
    MILLISECONDS_PER_CHECK = 100  # Taking the GIL can mean waiting for it, so do it rarely.

cdef cppclass Interrupts:
    unsigned int ticks
    long long next_check

    inline void __init__() noexcept nogil:
        this.ticks = 0
        this.next_check = 0

    inline int tick() except -1 nogil:
        """Call once per small unit of work. Raises whatever a signal handler raises."""
        this.ticks += 1
        return 0 if this.ticks % TICKS_PER_CLOCK_READ else this.check()

    inline int check() except -1 nogil:
        cdef timespec clock
        clock_gettime(CLOCK_MONOTONIC, &clock)
        cdef long long now = clock.tv_sec * 1000LL + clock.tv_nsec // 1000000
        if this.next_check == 0:
            this.next_check = now + MILLISECONDS_PER_CHECK
        elif now >= this.next_check:
            this.next_check = now + MILLISECONDS_PER_CHECK
            with gil:
                PyErr_CheckSignals()
        return 0
