"""How search tells the code that builds forests which rules are good, without showing its model."""


cdef class RuleRanking:
    """After `want` and then `flush`, a bundle's part of `sorted` is filled, and stays as it is."""

    cdef int want(self, Range rules) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int flush(self) except -1 nogil:
        """For a subclass that ranks bundles in batches."""
        return 0
