"""Sphinx settings. Build with ``sphinx-build -W doc doc/_build``."""

import sklearn_dtw

project = "sklearn_dtw"
release = sklearn_dtw.__version__
copyright = "the sklearn_dtw developers"

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
html_theme = "furo"
default_role = "literal"

autodoc_typehints = "none"
numpydoc_show_class_members = False
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "ignore_pattern": "quick_start",
    "abort_on_example_error": True,
    "download_all_examples": False,
    "write_computation_times": False,
}
