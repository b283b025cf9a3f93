"""Search with neural models, which score the prefixes that the other models find promising."""
