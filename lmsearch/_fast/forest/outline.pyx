"""A forest's cells and bundles, with the rules left in the grammar that many forests share."""

cimport cython


@cython.final
cdef class Outline:
    def __cinit__(self, Graph graph not None, Index root, tuple shared not None=()):
        cdef RuleTable table
        graph.cells.at(root)
        self.graph = graph
        self.root = root
        self.shared = shared
        for table in (graph.table, *shared):
            self.tables.push_back(<PyObject*>table)
