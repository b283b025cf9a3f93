"""Sphinx's settings for `generate`."""

from docutils import nodes
from sphinx import addnodes

project = "lmsearch"
extensions = ["sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_markdown_builder"]
default_role = "code"
add_module_names = False
autodoc_default_options = {"members": True, "special-members": "__call__"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # The docstrings give types in words.
napoleon_use_ivar = True
napoleon_use_rtype = False
smartquotes = False


def as_plain_text(app, tree):
    """The Markdown builder would drop a signature's `*`, and types are words and not links."""
    for kind in (nodes.abbreviation, addnodes.pending_xref):
        for node in list(tree.findall(kind)):
            node.replace_self(nodes.Text(node.astext()))


def setup(app):
    app.connect("doctree-read", as_plain_text)
