"""The parser's work on the host: text to batches, distances to trees, and trees to text."""

include "passages.pyx"
include "splits.pyx"
include "printing.pyx"
