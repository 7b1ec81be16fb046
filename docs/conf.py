"""Sphinx's settings, for `make docs`.

The source folder is the repository's root, so a link that works there also works on the site.
"""

import re
import shutil

import sentitree

project = html_title = "sentitree"
release = sentitree.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "sentitree/bundled/README.md"]
exclude_patterns = [".*", "build", "mlruns", "site"]  # spares Sphinx a walk through them
myst_heading_anchors = 4
smartquotes = False  # it would turn a flag's two hyphens into a dash
highlight_language = "none"

default_role = "literal"  # docstrings have code between single backticks, as Markdown does
add_module_names = False
autodoc_inherit_docstrings = False  # or every Lightning hook would be listed
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
maximum_signature_line_length = 80
napoleon_use_ivar = True
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False
html_show_search_summary = False  # they need a server

_LISTS_OF_PAGES = {"README", "docs/api"}


def _add_navigation(app, name, source):
    """The sidebar has the pages that begin the rows of a table, so there is no second list."""
    if name in _LISTS_OF_PAGES:
        pages = re.findall(r"^\| \[`?(.+?)`?\]\((.+?\.(?:md|rst))\)", source[0], re.M)
        entries = "".join(f"{title} <{path}>\n" for title, path in pages)
        source[0] += f"\n```{{toctree}}\n:hidden:\n\n{entries}```\n"


def _skip(app, what, name, member, skip, options):
    """Every class and function in `__all__` is shown, even without a docstring."""
    if what == "module":
        return False
    return True if (member.__doc__ or "").startswith("Alias for field number") else None


def _keep_colons(app, what, name, member, options, lines):
    """Napoleon takes what precedes a colon in a property's first line for its type."""
    if what == "property" and lines:
        lines[:0] = ["..", ""]


def _add_index(app, error):
    if error is None:
        shutil.copy(app.outdir / "README.html", app.outdir / "index.html")


def setup(app):
    app.connect("source-read", _add_navigation)
    app.connect("autodoc-skip-member", _skip)
    app.connect("autodoc-process-docstring", _keep_colons, priority=400)
    app.connect("build-finished", _add_index)
