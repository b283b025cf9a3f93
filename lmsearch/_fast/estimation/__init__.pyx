"""The inner loops of counting and smoothing n-grams."""

include "corpus_words.pyx"
include "windows.pyx"
include "window_merge.pyx"
include "ngram_counts.pyx"
include "smoothing.pyx"
