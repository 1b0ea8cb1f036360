"""The same series give the same results in whatever form they are held."""

import importlib
import pkgutil

import naive
import numpy as np
import pandas as pd
import pytest
from entry_points import (
    CLUSTERERS,
    ESTIMATORS,
    EVERYTHING,
    ON_ONE_SERIES,
    TAKES_GAPS,
    assert_same,
    outcome,
    padded,
    stripped,
)
from numba.core.dispatcher import Dispatcher
from numpy.testing import assert_allclose, assert_array_equal
from samples import walks

import sklearn_dtw as sd
from sklearn_dtw import _kernels

LENGTHS = [5, 9, 3, 7, 9, 4, 8, 6]


def as_objects(series):
    return np.fromiter(series, dtype=object, count=len(series))


def read_only(array):
    array = array.copy()
    array.setflags(write=False)
    return array


FORMS = {
    "nested lists": lambda series: [one.tolist() for one in series],
    "tuple of columns": lambda series: tuple(one[:, None] for one in series),
    "padded 2-D": padded,
    "padded 3-D": lambda series: padded(series)[..., None],
    "object array": as_objects,
    "DataFrame": lambda series: pd.DataFrame(padded(series), index=np.arange(len(series))[::-1]),
    "pandas Series": lambda series: pd.Series(series, index=np.arange(len(series))[::-1]),
    "list of pandas Series": lambda series: [pd.Series(one) for one in series],
}
LAYOUTS = {
    "int16": lambda X: X.astype(np.int16),
    "uint16": lambda X: X.astype(np.uint16),
    "float32": lambda X: X.astype(np.float32),
    "swapped bytes": lambda X: X.astype(X.dtype.newbyteorder()),
    "Fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=-1)[..., ::2],
    "backwards": lambda X: X[::-1].copy()[::-1],
    "read-only": read_only,
}
MISSING = {
    "Float64": lambda X: pd.DataFrame(X).astype("Float64"),
    "Int64": lambda X: pd.DataFrame(X).astype("Int64"),
    "object columns": lambda X: pd.DataFrame(X).astype("Int64").astype(object),
    "values of a nullable frame": lambda X: pd.DataFrame(X).astype("Int64").to_numpy(object),
    "nullable rows": lambda X: [pd.Series(row).astype("Int64") for row in X],
    "masked": lambda X: np.ma.array(np.nan_to_num(X, nan=999).astype(int), mask=np.isnan(X)),
    "masked rows": lambda X: list(np.ma.masked_invalid(np.where(np.isnan(X), np.inf, X))),
}


def compiled_signatures():
    names = [module.name for module in pkgutil.iter_modules(_kernels.__path__)]
    modules = [importlib.import_module(f"{_kernels.__name__}.{name}") for name in names]
    kernels = [one for m in modules for one in vars(m).values() if isinstance(one, Dispatcher)]
    return {(one.__qualname__, str(types)) for one in kernels for types in one.signatures}


@pytest.fixture
def ragged(rng):
    return [one.ravel() for one in walks(rng, LENGTHS)]


@pytest.mark.parametrize("name", EVERYTHING)
def test_every_container_gives_the_same_result(name, ragged):
    expected = outcome(name, ragged)
    for form in FORMS.values():
        assert_same(outcome(name, form(ragged)), expected)


@pytest.mark.parametrize("name", ON_ONE_SERIES)
def test_one_series_may_come_in_any_container(name, ragged):
    call, (x, other) = ON_ONE_SERIES[name], ragged[:2]
    with_padding = np.append(x, [np.nan, np.nan])
    forms = x.tolist(), x[:, None], with_padding, pd.Series(x), pd.DataFrame(x), x.astype(object)
    masked = np.ma.array(np.append(x, 999), mask=[0] * len(x) + [1])
    for form in (*forms, masked, pd.Series(with_padding).astype("Float64")):
        assert_allclose(call(form, other), call(x, other), rtol=1e-12)


@pytest.mark.parametrize("n_channels", [1, 2])
@pytest.mark.parametrize("name", EVERYTHING)
def test_dtype_and_layout_change_nothing_and_compile_nothing(name, n_channels, rng):
    # Differences of these overflow int16 once squared, and sums lose digits in float32.
    X = 30_000.0 + rng.integers(-2000, 2000, (8, 6, n_channels))
    expected, before = outcome(name, X), compiled_signatures()
    assert before
    for layout in LAYOUTS.values():
        assert_same(outcome(name, layout(X)), expected)
        assert_same(outcome(name, [layout(one) for one in X]), expected)
    assert compiled_signatures() == before


@pytest.mark.parametrize("shape", [(6,), (6, 2)])
@pytest.mark.parametrize("name", ON_ONE_SERIES)
def test_dtype_and_layout_of_one_series_change_nothing(name, shape, rng):
    x, other = 30_000.0 + rng.integers(-2000, 2000, (2, *shape))
    expected, before = ON_ONE_SERIES[name](x, other), compiled_signatures()
    for layout in LAYOUTS.values():
        assert_allclose(ON_ONE_SERIES[name](layout(x), layout(other)), expected, rtol=1e-12)
    assert compiled_signatures() == before


@pytest.mark.parametrize("form", MISSING)
def test_missing_entries_act_as_nan(form, rng):
    with_padding = rng.integers(0, 50, (8, 7)).astype(float)
    with_padding[2, 5:] = np.nan
    with_gap = with_padding.copy()
    with_gap[4, 3] = np.nan
    for name in EVERYTHING:
        X = with_gap if name in TAKES_GAPS else with_padding
        assert_same(outcome(name, MISSING[form](X)), outcome(name, X))


@pytest.mark.parametrize("name", CLUSTERERS)
def test_a_fit_on_padded_rows_predicts_them_and_a_longer_series(name, ragged):
    X = padded([one + 50 * (row % 2) for row, one in enumerate(ragged)])
    model = CLUSTERERS[name](2).fit(X)
    assert model.labels_[0] != model.labels_[1]
    assert_array_equal(model.predict(X), model.labels_)
    assert model.predict([np.full(30, 50.0)]).tolist() == [model.labels_[1]]


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_table_of_another_width_is_refused_with_a_way_out_that_works(name, rng):
    model, wider = ESTIMATORS[name]().fit(rng.random((8, 6))), rng.random((3, 9))
    with pytest.raises(ValueError, match=r"9 features.*6 features.*X\[\.\.\., None\] or a list"):
        model.transform(wider)
    assert model.transform(wider[..., None]).shape[0] == 3
    assert model.transform(list(wider)).shape[0] == 3


@pytest.mark.parametrize("name", ["sampler", "simplifier", "scaler", "imputer", *CLUSTERERS])
def test_returned_series_keep_the_dimensions_of_the_input(name, ragged):
    model = ESTIMATORS[name]().fit(ragged)
    method = model.fill_gaps if name in CLUSTERERS else model.transform
    width = 3 if name == "simplifier" else 9
    assert method(padded(ragged)).shape == (8, width)
    assert method(padded(ragged)[..., None]).shape == (8, width, 1)
    assert method([ragged[1], ragged[4]]).shape == (2, width)
    assert isinstance(method(ragged), list)
    assert {one.ndim for one in method(ragged)} == {1}
    assert {one.ndim for one in method([one[:, None] for one in ragged])} == {2}


def test_the_imputer_reads_trailing_nan_by_the_convention_of_the_form(ragged):
    X = padded(ragged)
    assert np.isfinite(sd.DTWImputer().fit_transform(X)).all()
    assert np.isfinite(sd.DTWImputer().fit_transform(list(X))).all()
    assert_array_equal(sd.DTWImputer().fit_transform(X[..., None]), X[..., None])


@pytest.mark.parametrize("name", CLUSTERERS)
def test_trailing_nan_can_be_declared_missing(name, ragged):
    X = padded(ragged)
    filled = CLUSTERERS[name](2, trailing_nan="missing").fit(X).fill_gaps(X)
    assert np.isfinite(filled).all()
    assert_array_equal(filled[~np.isnan(X)], X[~np.isnan(X)])
    assert_array_equal(CLUSTERERS[name](2).fit(X).fill_gaps(X), X)


@pytest.mark.parametrize("name", ["ssg", "mm"])
def test_init_may_be_flat_integer_arrays(name):
    X = [[0, 0, 1], [0, 1, 2], [9, 9, 8], [9, 8, 7]]
    init = [np.array([9, 9, 9]), np.array([0, 0])]
    model = CLUSTERERS[name](2, init=init).fit(X)
    as_floats = CLUSTERERS[name](2, init=[[9.0, 9.0, 9.0], [0.0, 0.0]]).fit(X)
    assert model.labels_.tolist() == [1, 1, 0, 0]
    assert_array_equal(model.cluster_centers_, as_floats.cluster_centers_)
    assert [one.tolist() for one in init] == [[9, 9, 9], [0, 0]]


@pytest.mark.filterwarnings("ignore:h5py not installed")
@pytest.mark.parametrize("name", ["ssg", "mm"])
def test_init_may_be_the_centres_of_tslearn(name, rng):
    from tslearn.clustering import TimeSeriesKMeans

    X = rng.standard_normal((10, 6, 1)) + 20 * (np.arange(10) % 2)[:, None, None]
    theirs = TimeSeriesKMeans(2, random_state=0).fit(X)
    before = theirs.cluster_centers_.copy()
    model = CLUSTERERS[name](2, init=theirs.cluster_centers_).fit(X)
    assert_array_equal(model.labels_, theirs.labels_)
    assert model.inertia_ < (naive.pairwise(X, before).min(axis=1) ** 2).sum()
    assert_array_equal(theirs.cluster_centers_, before)


@pytest.mark.parametrize("average", [sd.dtw_mean, sd.dtw_median])
def test_an_average_starts_from_integers_and_leaves_them_alone(average):
    init = np.array([0, 4])
    result = average([[0.5, 4.5]] * 2, init=init, random_state=0)
    assert_allclose(stripped([result])[0], [[0.5], [4.5]])
    assert init.tolist() == [0, 4]


@pytest.mark.parametrize("peak", [1e-200, 1e-140, 1e-100, 1e140, 1e152, 1e200])
@pytest.mark.parametrize("call", [sd.dtw, lambda x, y: sd.dtw_path(x, y)[1]])
def test_an_extreme_pair_is_measured_or_refused_in_every_form_alike(call, peak):
    for form in list, np.array, pd.Series:
        x, y = form([0, peak]), form([0.0, 0.0])
        if 1e-125 < peak < 1e154:
            assert call(x, y) == pytest.approx(peak, rel=1e-12, abs=0)
        else:
            with pytest.raises(ValueError, match="Rescale"):
                call(x, y)
