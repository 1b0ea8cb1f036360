"""Docstring examples, progress bars, and the direction of imports."""

import ast
import doctest
import inspect
from pathlib import Path

import matplotlib
import pytest
from samples import warped_classes

import sklearn_dtw as sd
import sklearn_dtw.datasets
import sklearn_dtw.plot

matplotlib.use("Agg")
PUBLIC = [getattr(module, name) for module in (sd, sd.datasets, sd.plot) for name in module.__all__]
LAYERS = ["_kernels", "_engine", "_algorithms", "_boundary", "_api"]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_the_docstring_example_runs_and_every_parameter_is_described(public):
    text = inspect.getdoc(public)
    example = doctest.DocTestParser().get_doctest(text, {}, public.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed
    if public is not sd.DroppedWeightsWarning:
        headings = [line.split(" : ")[0] for line in text.splitlines() if " : " in line]
        assert set(inspect.signature(public).parameters) <= set(", ".join(headings).split(", "))


@pytest.mark.parametrize(
    ("kind", "shown"),
    [
        (sd.DTWKMeans, "cost="),
        (sd.DTWKLMedian, "cost="),
        (sd.DTWCoresetSampler, "cost="),
        (sd.DTWImputer, "100%"),
        (sd.DTWSimplifier, "100%"),
        (sd.DTWKNeighborsTransformer, "100%"),
    ],
)
def test_a_bar_shows_only_when_verbose(rng, capsys, kind, shown):
    X, _ = warped_classes(rng, 150, length=12)
    if kind is sd.DTWImputer:
        X[:, 4] = float("nan")
    kind().fit_transform(X)
    assert capsys.readouterr() == ("", "")
    kind(verbose=1).fit_transform(X)
    assert shown in capsys.readouterr().err


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_the_source_can_be_shown(public):
    assert f" {public.__name__}(" in inspect.getsource(public).replace(":", "(")


def imported_names(source):
    """Yield the parts of every dotted name that some source imports, in any syntax."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            base = getattr(node, "module", None)
            yield from (f"{base or ''}.{alias.name}".strip(".").split(".") for alias in node.names)


@pytest.mark.parametrize(
    "source",
    ["import numba", "import numba.core as c", "from .. import numba", "from numba import x"],
)
def test_every_kind_of_import_is_seen(source):
    assert all("numba" in parts for parts in imported_names(source))
    assert len(list(imported_names(source))) == 1


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_go_one_way(layer):
    forbidden = {*LAYERS[LAYERS.index(layer) + 1 :], "plot"}
    forbidden |= {"sklearn"} if layer in LAYERS[:3] else set()
    forbidden |= {"_kernels", "numba", "llvmlite"} if layer in LAYERS[2:] else set()
    for path in (Path(sd.__file__).parent / layer).rglob("*.py"):
        for parts in imported_names(path.read_text(encoding="utf-8")):
            assert not forbidden & set(parts), path
            assert parts[0] != "sklearn" or not any(part.startswith("_") for part in parts), path
