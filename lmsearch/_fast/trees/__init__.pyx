"""Trees from syntactic distances."""

include "splits.pyx"
