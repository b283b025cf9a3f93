"""The hot loops, in Cython. Each folder is one module, and serves the package of its name.

A folder's `__init__.pxd` and `__init__.pyx` include its other files, in reading order. So the files
of a folder share one namespace, and cimport only what they take from other folders.
"""
