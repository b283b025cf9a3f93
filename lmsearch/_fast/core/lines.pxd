cdef class Lines:
    cdef readonly str path
    cdef readonly size_t number  # Of the current line, from 1.
    cdef Text line  # The current line, valid until the next `advance`.
    cdef Text unread  # The rest of `block`.
    cdef bytes block  # Whole lines.
    cdef bytes unfinished  # What followed the block's last line end.
    cdef object chunks

    cdef bint advance(self) except -1
    cdef bint advance_in_block(self) noexcept nogil
    cdef bint advance_past_blanks(self) except -1
    cdef void put_back(self) noexcept
    cdef bint read_block(self) except -1
    cdef check_encoding(self)
