"""Bad input is refused at once, with an error that names the cause and the row."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from entry_points import (
    AVERAGES,
    CLUSTERERS,
    ESTIMATORS,
    EVERYTHING,
    ON_ONE_SERIES,
    TAKES_P,
    TAKES_WEIGHTS,
    TAKES_WINDOW,
    outcome,
)
from scipy import sparse

import sklearn_dtw as sd
from sklearn_dtw._engine.metric import Metric

REFUSALS = ValueError, TypeError


def good(n_channels=1):
    return np.random.default_rng(0).standard_normal((6, 5, n_channels))


def readers(name, n_channels=1, **params):
    """Return every call of an entry point that reads a collection of series."""
    X = good(n_channels)
    if name == "scorer":
        return [partial(sd.dtw_silhouette_scorer, ESTIMATORS["mm"]().fit(X))]
    if name == "pairwise":
        return [sd.pairwise_dtw, partial(sd.pairwise_dtw, X), partial(sd.pairwise_dtw, Y=X)]
    if name not in ESTIMATORS:
        return [partial(outcome, name)]
    fitted, fresh = ESTIMATORS[name](**params).fit(X), ESTIMATORS[name](**params)
    later = "predict", "score", "fill_gaps", "partial_fit", "transform"
    return [fresh.fit, fresh.fit_transform] + [
        getattr(fitted, method) for method in later if hasattr(fitted, method)
    ]


def assert_refused(calls, X, message):
    for call in calls:
        with pytest.raises(REFUSALS, match=message):
            call(X)


def with_value(index, value, n_channels=1):
    X = good(n_channels)
    X[index] = value
    return X


@pytest.fixture
def forbid_distances(monkeypatch):
    """Return a function after which any call of a distance kernel fails the test."""

    def fail(*_):
        pytest.fail("Distances were measured before the input was refused.")

    return lambda: monkeypatch.setattr(Metric, "for_kernels", fail)


@pytest.mark.parametrize(
    "column",
    [
        list("abcdef"),
        list("123456"),
        pd.Categorical(list("ababab")),
        pd.Categorical([1, 2, 1, 2, 1, 2]),
        pd.date_range("2020-01-01", periods=6),
        pd.date_range("2020-01-01", periods=6, tz="UTC"),
        pd.period_range("2020-01", periods=6, freq="M"),
        pd.to_timedelta(np.arange(6), unit="s"),
        np.arange(6) * 1j,
    ],
    ids=[
        "text",
        "digits",
        "category",
        "coded category",
        "date",
        "zoned date",
        "period",
        "duration",
        "complex",
    ],
)
def test_a_column_that_is_not_numeric_is_named(column):
    frame = pd.DataFrame(good()[..., 0], columns=list("vwxyz")).assign(stray=column)
    for name in EVERYTHING:
        assert_refused(readers(name), frame, "'stray'.*real numbers")


@pytest.mark.parametrize("name", EVERYTHING)
def test_what_is_not_a_dense_collection_of_real_series_is_refused(name):
    calls, table = readers(name), good()[..., 0]
    assert_refused(calls, table + 1j, "Complex")
    assert_refused(calls, [*table[:5], table[5] + 1j], "Complex.*Row 5")
    assert_refused(calls, table.astype(str), "real numbers.*text")
    assert_refused(calls, sparse.csr_array(table), "sparse.*toarray")
    assert_refused(calls, sparse.csr_matrix(table), "sparse.*toarray")
    assert_refused(calls, table[0], r"shape \(5,\).*\[x\]")
    assert_refused(calls, good()[..., None], r"shape \(6, 5, 1, 1\)")
    assert_refused(calls, [], "empty")
    assert_refused(calls, table.view([(field, float) for field in "vwxyz"]), "records")
    assert_refused(calls, table[:, :0], "empty")


def test_a_frame_with_a_series_in_each_entry_is_refused_by_its_column():
    frame = pd.DataFrame({"nested": list(good()[..., 0])})
    for name in EVERYTHING:
        assert_refused(readers(name), frame, "'nested'")


@pytest.mark.parametrize("name", EVERYTHING)
def test_a_series_without_usable_values_is_named(name, forbid_distances):
    calls, two_channel_calls = readers(name), readers(name, 2)
    forbid_distances()
    assert_refused(calls, [*good()[:3], [], *good()[4:]], "Row 3 .*empty")
    for form in np.asarray, list:
        assert_refused(calls, form(with_value(3, np.nan)), "Row 3 .*only NaN")
        assert_refused(calls, form(with_value((4, 0), np.inf)), "Row 4 .*infinity")
        assert_refused(calls, form(with_value((2, 4), -np.inf)), "Row 2 .*infinity")
        blank_channel = form(with_value(np.s_[5, :, 1], np.nan, 2))
        assert_refused(two_channel_calls, blank_channel, "Row 5 .*only NaN in channel 1")


@pytest.mark.parametrize("name", ON_ONE_SERIES)
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.empty(0), "empty"),
        (np.full(4, np.nan), "only NaN"),
        (np.array([0, np.inf, 1]), "infinity"),
        (np.array([0, 1, -np.inf]), "infinity"),
        (np.array([0, np.nan, 1]), "gap.*DTWImputer"),
        (np.array([np.nan, 0, 1]), "gap.*DTWImputer"),
        (np.array([[0, np.nan], [1, np.nan]]), "only NaN in channel 1"),
        (np.array([[0, 0], [1, np.nan]]), "gap"),
        (np.array([1j, 2]), "Complex"),
        (np.array(["1", "2"]), "text"),
        (np.arange(3).astype("datetime64[D]"), "dates"),
        (sparse.csr_array(np.eye(2)), "sparse"),
        (np.zeros((2, 2, 2)), "one series"),
    ],
)
def test_a_single_bad_series_is_refused(name, x, message):
    other = np.ones((5, 2) if x.ndim == 2 else 5)
    assert_refused([partial(ON_ONE_SERIES[name], other=other)], x, message)


@pytest.mark.parametrize("name", [*CLUSTERERS, "simplifier", "neighbors", *AVERAGES, "pairwise"])
def test_a_gap_in_the_last_row_is_refused_before_any_distance(name, forbid_distances):
    calls = readers(name, **({"impute": False} if name in CLUSTERERS else {}))
    forbid_distances()
    X = np.zeros((50_000, 50))  # enough for predictions to go chunk by chunk
    X[-1, 20] = np.nan
    assert_refused(calls, X, "Row 49999 .*gap.*(impute=True|DTWImputer)")


BOTH_COUNTS = "2 channel.* 3|3 channel.* 2"


@pytest.mark.parametrize("name", [*ESTIMATORS, "scorer", "pairwise"])
def test_other_channels_than_in_training_are_refused_with_both_counts(name):
    skipped = 2 if name in ESTIMATORS else name == "pairwise"  # those that take X alone
    assert_refused(readers(name, 2)[skipped:], good(3), BOTH_COUNTS)


@pytest.mark.parametrize(("first", "second"), [(2, 3), (3, 2)])
def test_series_with_unlike_channels_are_refused_with_both_counts(first, second):
    X, Y = good(first), good(second)
    assert_refused([sd.pairwise_dtw], [*X, Y[0]], f"Row 6 .* {second} channel.* {first}")
    assert_refused([partial(outcome, name) for name in EVERYTHING], [*X, *Y], BOTH_COUNTS)
    assert_refused([partial(sd.pairwise_dtw, X)], Y, BOTH_COUNTS)
    assert_refused([sd.DTWKMeans(2, init=X[:2]).fit], Y, BOTH_COUNTS)
    pairs = [partial(call, X[0]) for name, call in ON_ONE_SERIES.items() if name != "simplify"]
    assert_refused(pairs, Y[0], BOTH_COUNTS)


@pytest.mark.parametrize("name", EVERYTHING)
def test_swapped_axes_get_a_warning_that_shows_the_transpose(name, rng):
    X = rng.standard_normal((10, 2, 300)) + 9 * (np.arange(10) % 2)[:, None, None]
    with pytest.warns(UserWarning, match=r"300 channels.*X\.transpose\(0, 2, 1\)"):
        outcome(name, X)


@pytest.mark.parametrize("name", ON_ONE_SERIES)
def test_swapped_axes_of_one_series_get_a_warning(name, rng):
    with pytest.warns(UserWarning, match=r"300 channels.*x\.T"):
        ON_ONE_SERIES[name](*rng.standard_normal((2, 2, 300)))


@pytest.mark.parametrize("shape", [(6, 3, 8), (6, 1), (6, 1, 2)], ids=str)
@pytest.mark.parametrize("name", EVERYTHING)
def test_short_series_are_not_mistaken_for_swapped_axes(name, shape, rng):
    X = (rng.standard_normal(shape).T + 50 * (np.arange(6) % 2)).T
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        results = outcome(name, X)
    assert all(np.isfinite(one).all() for part in results.values() for one in part)
    if name in CLUSTERERS:
        assert results["labels"].tolist() in ([0, 1] * 3, [1, 0] * 3)


@pytest.mark.parametrize("make", [*CLUSTERERS.values(), sd.DTWCoresetSampler])
def test_fewer_series_than_clusters_are_refused(make):
    assert_refused([make(7).fit], good(), "n_samples=6, n_clusters=7")


def test_fewer_series_than_neighbours_are_refused():
    model = sd.DTWKNeighborsTransformer(7, mode="connectivity")
    assert_refused([model.fit_transform], good(), "n_neighbors=7.*6")


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0] * 6, "2 to 5 distinct"), (range(6), "2 to 5 distinct"), ([0, 1], r"shape \(6,\)")],
)
def test_labels_without_a_silhouette_are_refused(labels, message):
    assert_refused([partial(sd.dtw_silhouette_score, good())], labels, message)


@pytest.mark.parametrize("name", TAKES_WEIGHTS)
@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 1, -1, 1, 1, 1], "non-negative.*row 2 has -1"),
        ([1, 1, 1, np.nan, 1, 1], "finite.*row 3 has nan"),
        ([1, 1, 1, 1, np.inf, 1], "finite.*row 4 has inf"),
        ([0] * 6, "all zero"),
        ([1] * 5, r"6 series.*\(5,\)"),
    ],
)
def test_bad_weights_are_refused(name, weights, message):
    calls = [partial(outcome, name, good())]
    if name in CLUSTERERS:
        calls.append(partial(ESTIMATORS[name]().fit(good()).score, good(), None))
    assert_refused(calls, weights, f"sample_weight.*{message}")


def test_a_stream_without_any_weight_has_no_coreset():
    def stream(X):
        return sd.DTWCoresetSampler(2).partial_fit(X, sample_weight=np.zeros(6)).coreset_

    assert_refused([stream], good(), "all zero")


@pytest.mark.parametrize("window", [-1, 1.5, -0.1, True, np.True_, np.nan, "3", [1]], ids=repr)
def test_a_bad_window_is_refused_with_what_is_allowed(window):
    message, x = r"window must be None, an integer.*\[0, 1\]", good()[0]
    calls = [partial(outcome, name, window=window) for name in TAKES_WINDOW]
    assert_refused(calls, good(), message)
    assert_refused([partial(f, x, window=window) for f in (sd.dtw, sd.dtw_path)], x, message)


@pytest.mark.parametrize("p", [0.5, np.nan, np.inf, True, "2", None], ids=repr)
def test_a_bad_power_is_refused_with_what_is_allowed(p):
    message, x = "p must be a finite number of at least 1", good()[0]
    assert_refused([partial(outcome, name, p=p) for name in TAKES_P], good(), message)
    calls = [partial(sd.dtw, x, p=p), partial(sd.dtw_path, x, p=p)]
    assert_refused([*calls, partial(sd.simplify, length=2, p=p)], x, message)


@pytest.mark.parametrize(
    ("name", "parameter", "allowed"),
    [
        ("ssg", "mean", "'ssg', 'mm'"),
        ("ssg_mean", "method", "'ssg', 'mm'"),
        ("ssg", "init", r"'k-means\+\+', 'random' or a collection"),
        ("ssg", "trailing_nan", "'padding', 'missing'"),
        ("klmedian", "solver", "'local_search', 'exact'"),
        ("klmedian", "coreset_size", "'auto' or an integer"),
        ("sampler", "objective", "'any', 'median', 'means'"),
        ("sampler", "sampling", "'stratified', 'independent'"),
        ("imputer", "trailing_nan", "'auto', 'padding', 'missing'"),
        ("neighbors", "mode", "'distance', 'connectivity'"),
    ],
)
def test_an_unknown_choice_is_refused_with_the_known_ones(name, parameter, allowed):
    call = partial(outcome, name, **{parameter: "dba"})
    assert_refused([call], good(), f"{parameter} must be .*{allowed}.*got 'dba'")


@pytest.mark.parametrize("row", [0, 1500, 2999])
@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_infinity_is_found_anywhere_in_a_large_array_with_gaps(row, value, rng):
    X = rng.random((3000, 60))
    X[::700, 5], X[row, 30] = np.nan, value
    with pytest.raises(ValueError, match=f"Row {row} of X contains infinity"):
        sd.SeriesScaler().fit(X)
