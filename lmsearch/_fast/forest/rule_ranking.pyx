"""How search tells the code that builds forests which rules are good, without showing its model."""


cdef class RuleRanking:
    """A subclass supplies `best`."""

    cdef double best(self, Range rules) except? -1 nogil:
        """The score of a bundle's best rule. From then on, its part of `sorted` is filled."""
        with gil:
            raise NotImplementedError
