"""Results depend on the series alone: not on their order, batch, form, units or threads."""

import copy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from unittest.mock import Mock

import numpy as np
import pytest
from entry_points import (
    BY_ROW,
    ESTIMATORS,
    EVERYTHING,
    ON_ONE_SERIES,
    TAKES_GAPS,
    TAKES_P,
    TAKES_WEIGHTS,
    TAKES_WINDOW,
    UNITLESS,
    applied,
    assert_same,
    outcome,
    padded,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from samples import lengths, radii_or_fractions, seeds, walks, warped_classes

from sklearn_dtw._engine import pairwise, parallel, threads

few = settings(max_examples=8)
each_entry_point = pytest.mark.parametrize("name", EVERYTHING)


@dataclass
class Case:
    name: str
    X: list
    weights: np.ndarray | None
    labels: np.ndarray
    params: dict
    rng: np.random.Generator

    def run(self, X=None, rows=slice(None)):
        weights = None if self.weights is None else self.weights[rows]
        X = self.X if X is None else X
        return outcome(self.name, X, weights, self.labels[rows], **self.params)


@st.composite
def cases(draw, name, fewest=6):
    rng = np.random.default_rng(draw(seeds))
    sizes = draw(st.lists(lengths, min_size=fewest, max_size=fewest + 8))
    # Every further combination of channels, power and window would compile more kernels.
    n_channels, params = 1, {}
    variant = draw(st.sampled_from(["channels", "window", "power", "plain"]))
    if variant == "channels":
        n_channels = 2
    elif variant == "window" and name in TAKES_WINDOW:
        params = {"window": draw(radii_or_fractions)} | ({"p": 2} if name in TAKES_P else {})
    elif variant == "power" and name in TAKES_P:
        params = {"p": draw(st.sampled_from([1, 2]))}
    if name == "klmedian":
        params["coreset_size"] = draw(st.sampled_from(["auto", 5]))
    if name == "imputer":
        params["max_donors"] = draw(st.sampled_from([1000, 4]))
    X = walks(rng, sizes, n_channels)
    if draw(st.booleans()):  # ties, and series that differ only late
        X = [np.round(one) for one in X]
    # Two levels keep two clusters apart whatever else is drawn.
    labels = np.arange(len(X)) % 2
    X = [one + 40 * label for one, label in zip(X, labels, strict=True)]
    if name in TAKES_GAPS and draw(st.booleans()):
        for one in X:
            one[:-1][rng.random(one[:-1].shape) < 0.25] = np.nan
    if draw(st.booleans()):
        X, labels = [*X, X[0].copy()], np.append(labels, 0)
    weights = None
    if name in TAKES_WEIGHTS and draw(st.booleans()):
        weights = np.append([1.0, 2.0], rng.integers(0, 4, len(X) - 2))
    return Case(name, X, weights, labels, params, rng)


def at_rows(results, rows):
    return {
        key: [part[row] for row in rows] if key in BY_ROW else part for key, part in results.items()
    }


@each_entry_point
@few
@given(data=st.data())
def test_row_order_does_not_matter(name, data):
    case = data.draw(cases(name))
    order = case.rng.permutation(len(case.X))
    assert_same(case.run([case.X[row] for row in order], order), at_rows(case.run(), order))


@pytest.mark.parametrize("name", ESTIMATORS)
@few
@given(data=st.data())
def test_a_row_is_transformed_alike_in_any_batch(name, data):
    case = data.draw(cases(name))
    model = ESTIMATORS[name](**case.params).fit(case.X)
    together = applied(name, model, case.X)
    for size in 1, 3, 20:
        rows = case.rng.integers(0, len(case.X), size)
        assert_same(applied(name, model, [case.X[row] for row in rows]), at_rows(together, rows))


@each_entry_point
@few
@given(data=st.data(), exponent=st.sampled_from([-40, 30]))
def test_results_scale_with_the_data(name, data, exponent):
    case, scale = data.draw(cases(name)), 2.0**exponent  # exact, so ties stay ties
    results = case.run([scale * one for one in case.X])
    for key in results.keys() - UNITLESS:
        results[key] = [one / scale for one in results[key]]
    assert_same(results, case.run(), rtol=1e-9, atol=1e-9)


@each_entry_point
@few
@given(data=st.data())
def test_padding_does_not_matter(name, data):
    case = data.draw(cases(name))
    wide = np.pad(padded(case.X), [(0, 0), (0, 3), (0, 0)], constant_values=np.nan)
    assert_same(case.run(wide), case.run())


@pytest.mark.parametrize("name", TAKES_WEIGHTS)
@few
@given(data=st.data())
def test_a_whole_weight_equals_repeating_the_row(name, data):
    case = data.draw(cases(name))
    counts = np.append([1, 3], case.rng.integers(0, 4, len(case.X) - 2))
    rows = np.repeat(np.arange(len(counts)), counts)
    repeated = outcome(name, [case.X[row] for row in rows], **case.params)
    assert_same(at_rows(outcome(name, case.X, counts, **case.params), rows), repeated)


@each_entry_point
@few
@given(data=st.data(), as_array=st.booleans())
def test_the_callers_data_is_never_changed(name, data, as_array):
    case = data.draw(cases(name))
    X = padded(case.X) if as_array else case.X
    before = copy.deepcopy([*X, case.weights, case.labels])
    case.run(X)
    for now, then in zip([*X, case.weights, case.labels], before, strict=True):
        assert_array_equal(now, then)
    assert all(one.flags.writeable for one in X)


@pytest.mark.parametrize("name", ON_ONE_SERIES)
@pytest.mark.parametrize("length", [2, 9])
def test_a_single_series_is_neither_changed_nor_returned(name, length, rng):
    pair = walks(rng, [length, length])
    before = copy.deepcopy(pair)
    result = ON_ONE_SERIES[name](*pair)
    assert_array_equal(pair, before)
    assert all(one.flags.writeable and not np.shares_memory(result, one) for one in pair)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_fitted_model_does_not_follow_later_changes_to_the_data(name, rng):
    X, new = rng.standard_normal((2, 8, 5))
    new[0, 2] = np.nan if name in TAKES_GAPS else 0
    model = ESTIMATORS[name]().fit(X)
    before = applied(name, model, new) | {"coreset": [getattr(model, "coreset_", 0)]}
    X[:] = 0
    assert_same(applied(name, model, new) | {"coreset": [getattr(model, "coreset_", 0)]}, before)


@pytest.mark.parametrize("name", [name for name in EVERYTHING if name != "scaler"])
@settings(max_examples=3)
@given(data=st.data())
def test_the_number_of_threads_does_not_matter(name, data):
    case = data.draw(cases(name, fewest=17))  # more than fill two vectors
    with pytest.MonkeyPatch.context() as patch:
        # Makes even this little work worth cutting up and handing to threads.
        patch.setattr(parallel, "CHUNK_CELLS", 1)
        patch.setattr(pairwise, "_MAX_TILE_SIDE", 1)
        serial = case.run()
        patch.setattr(threads, "ThreadPoolExecutor", pool := Mock(wraps=ThreadPoolExecutor))
        case.params["n_jobs"] = 3
        assert_same(case.run(), serial, rtol=0)
    # Nothing is left to share out only where there is no gap to fill or series to shorten.
    assert pool.called or name in ("imputer", "simplifier")


@pytest.mark.parametrize("name", ["ssg", "mm", "klmedian", "sampler", "ssg_mean", "median"])
def test_a_fit_through_samples_depends_on_neither_order_nor_threads_nor_repeats(name, rng):
    X, _ = warped_classes(rng, n=2800, length=12, noise=0.3)
    counts = rng.integers(0, 5, len(X))
    rows = rng.permutation(np.repeat(np.arange(len(X)), counts))
    weighted, repeated = outcome(name, X, counts), outcome(name, X[rows], n_jobs=2)
    for results in weighted, repeated:
        results.pop("series", None)
    assert_same(at_rows(weighted, rows[:100]), at_rows(repeated, range(100)))
