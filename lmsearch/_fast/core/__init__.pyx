"""Containers, text and interrupts, which every other folder uses."""

include "text.pyx"
include "lines.pyx"
include "mapped_file.pyx"
