"""The hot loops, in Cython. Nothing here is public."""
