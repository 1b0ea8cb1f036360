"""Large inputs stay within memory, and those past a stated limit are refused at once.

Each case runs in a child process whose memory is capped, so that a missing check fails
the test and not the machine.
"""

import multiprocessing
import sys
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from entry_points import (
    AVERAGES,
    CLUSTERERS,
    ESTIMATORS,
    EVERYTHING,
    HAS_CENTERS,
    ON_GRAPHS,
    groups_of,
    outcome,
)

import sklearn_dtw as sd

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")

MIB = 2**20
HEADROOM = 1500 * MIB
SECONDS = 120  # leaves time to compile


def under_cap(function, *arguments):
    import resource

    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    _, hard = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (in_use + HEADROOM, hard))
    return function(*arguments)


@pytest.fixture(scope="module")
def capped():
    pools = []

    def call(function, *arguments):
        if not pools:
            pools.append(multiprocessing.get_context("spawn").Pool(1))
        try:
            return pools[0].apply_async(under_cap, (function, *arguments)).get(SECONDS)
        except multiprocessing.TimeoutError:
            pools.pop().terminate()
            raise

    yield call
    for pool in pools:
        pool.terminate()


def traced(function, small, large):
    """Return the result for the large input, and the peak of its allocations."""
    function(small)  # compiling must not count
    tracemalloc.start()
    try:
        return function(large), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def waves(n_steps, n_series=2):
    return np.sin(np.arange(n_steps) / 50 + 0.1 * np.arange(n_series)[:, None])


def cost_in_band(name, X):
    """Return the squared distance between two series, as each entry point finds it."""
    if name == "dtw":
        return sd.dtw(*X, window=10) ** 2
    if name == "path":
        path, _ = sd.dtw_path(*X, window=10)
        assert np.abs(path[:, 0] - path[:, 1]).max() <= 10
        return ((X[0, path[:, 0]] - X[1, path[:, 1]]) ** 2).sum()
    if name == "pairwise":
        return sd.pairwise_dtw(X, window=10)[0, 1] ** 2
    return sd.DTWKNeighborsTransformer(1, window=10).fit_transform(X)[0, 1] ** 2


def center_in_band(name, X):
    if name in AVERAGES:
        return AVERAGES[name](X, window=10, max_iter=2)
    if name == "imputer":
        return sd.DTWImputer(window=10).fit(X).transform(with_gap(X))[0]
    return CLUSTERERS[name](1, window=10, max_iter=2).fit(with_gap(X)).cluster_centers_[0]


def with_gap(X):
    X = X.copy()
    X[0, 20:25] = np.nan
    return X


# The whole table would take 214 MiB, even at two bits a cell.
BAND_BYTES = 64 * MIB


@pytest.mark.parametrize("name", ["dtw", "path", "pairwise", "neighbors"])
def test_a_distance_under_a_window_takes_memory_for_the_band_only(name, capped):
    X = waves(30_000)
    cost, peak = capped(traced, partial(cost_in_band, name), waves(100), X)
    assert peak < BAND_BYTES
    # The waves are five steps apart, so only their ends cannot be matched.
    assert 0 < cost < 0.1
    assert cost == pytest.approx(sd.dtw(*X, window=10) ** 2)


@pytest.mark.parametrize("name", [*AVERAGES, "ssg", "mm", "imputer"])
def test_an_average_under_a_window_takes_memory_for_the_band_only(name, capped):
    X = waves(30_000)
    center, peak = capped(traced, partial(center_in_band, name), waves(100), X)
    assert peak < BAND_BYTES
    assert np.abs(center.ravel() - X.mean(axis=0)).max() < 0.1


def two_levels(n):
    return np.random.default_rng(0).random((n, 2)) + 100 * (np.arange(n) % 2)[:, None]


def on_many_rows(name, X):
    """Return a number that is 1, or nearly, if all went right."""
    halves = np.arange(len(X)) % 2
    if name == "profile":
        return sd.dtw_profile(X[::2])[0].sum()
    if name in HAS_CENTERS:
        return groups_of(ESTIMATORS[name]().fit_predict(X)) == groups_of(halves)
    if name in AVERAGES:
        return AVERAGES[name](X[::2], max_iter=2).sum()
    if name == "sampler":
        return sd.DTWCoresetSampler(2, random_state=0).fit(X).sample_weight_.sum() / len(X)
    if name == "neighbors":
        return (ESTIMATORS[name]().fit(X).transform(X[:400:2]).indices % 2 == 0).mean()
    if name == "silhouette":
        return sd.dtw_silhouette_score(X[:8000], halves[:8000])
    if name == "scorer":
        return outcome(name, X)["score"][0]
    if name == "spectral":
        return groups_of(sd.DTWSpectralClustering(2).fit_predict(X)) == groups_of(halves)
    if name == "classifier":
        return (
            sd.DTWKNeighborsClassifier()
            .fit(X[:20_000], halves[:20_000])
            .score(X[-99:], halves[-99:])
        )
    if name == "modularity":
        return sd.dtw_modularity_score(X, halves, resolution=0)
    return np.isfinite(ESTIMATORS[name]().fit_transform(X)).sum() / X.size


@pytest.mark.parametrize("name", [name for name in EVERYTHING if name not in ("pairwise", "tree")])
def test_many_short_series_need_no_square_array(name, capped):
    result, peak = capped(traced, partial(on_many_rows, name), two_levels(50), two_levels(100_000))
    # K-medoids also holds its coreset's matrix, of a fixed 32 MiB, and a weighted copy.
    # The graphs hold a few copies of a fixed sample's matrix.
    assert peak < (320 if name in ON_GRAPHS else 128 if name == "medoids" else 64) * MIB
    assert result == pytest.approx(1, rel=0.05)


def one_long_among_short(n_steps, n_short):
    rng = np.random.default_rng(0)
    short = [rng.random(50) + 10 * (row % 2) for row in range(n_short)]
    return [*short, rng.random(n_steps)]


def on_uneven_rows(name, X):
    """Tell whether the long series, which is the last, was treated like its level."""
    if name == "profile":
        return sd.dtw_profile(X)[0].shape == (50, 1)
    if name in HAS_CENTERS or name == "tree":
        labels = outcome(name, X)["labels"] if name == "tree" else ESTIMATORS[name]().fit_predict(X)
        return labels[-1] == labels[0] != labels[1]
    if name in AVERAGES:
        return AVERAGES[name](X, max_iter=2, n_init=1).shape == (50, 1)
    if name == "sampler":
        return len(sd.DTWCoresetSampler(2, random_state=0).fit(X).coreset_[-1]) == len(X[-1])
    if name == "neighbors":
        return (ESTIMATORS[name]().fit(X).transform(X[:1]).indices % 2 == 0).all()
    if name == "pairwise":
        return sd.pairwise_dtw(X, X[:2])[-1].argmin() == 0
    result = ESTIMATORS[name]().fit_transform([np.r_[np.nan, X[0][1:]], *X[1:]])
    return [len(one) for one in result] == [len(one) for one in X]


@pytest.mark.parametrize(
    "name", [*CLUSTERERS, *AVERAGES, "sampler", "neighbors", "pairwise", "scaler", "imputer"]
)
def test_one_long_series_does_not_pad_the_others(name, capped):
    inputs = one_long_among_short(60, 10), one_long_among_short(20_000, 2000)
    is_right, peak = capped(traced, partial(on_uneven_rows, name), *inputs)
    assert peak < 64 * MIB  # padding would take 305 MiB
    assert is_right


def refused_alignment(name):
    X = waves(200_000)
    if name == "path":
        return sd.dtw_path(*X)
    if name == "long centre":
        return sd.DTWKLMedian(1, center_length=200_000).fit(X)
    if name == "long mean":
        return sd.dtw_mean(waves(50), length=10**9)
    if name == "long centre from init":
        return sd.DTWKMeans(2, init=waves(50), center_length=10**9).fit(waves(50))
    if name == "gap at predict":
        return sd.DTWKMeans(1).fit(waves(50)).predict(list(with_gap(X)))
    return outcome(name, with_gap(X) if name == "klmedian" else X)


@pytest.mark.parametrize(
    "name",
    [
        "path",
        "long centre",
        "long mean",
        "long centre from init",
        "gap at predict",
        *CLUSTERERS,
        *AVERAGES,
    ],
)
def test_an_alignment_too_large_for_memory_is_refused_with_its_size(name, capped):
    with pytest.raises(ValueError, match=r"[\d,]+ steps needs [\d,.]+ GiB.*4 GiB.*window"):
        capped(refused_alignment, name)


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "size"),
    [(100_000, None, "100,000 x 100,000.* 74.5"), (46_341, 46_341, "46,341 x 46,341.* 16.0")],
)
def test_a_matrix_too_large_for_memory_is_refused_with_its_size(n_rows, n_columns, size, capped):
    Y = n_columns and two_levels(n_columns)
    with pytest.raises(ValueError, match=f"{size} GiB.*limit of 16 GiB.*sample or a coreset"):
        capped(sd.pairwise_dtw, two_levels(n_rows), Y)


def refused_graph(n_rows, params):
    return sd.DTWKNeighborsTransformer(**params).fit_transform(two_levels(n_rows))


@pytest.mark.parametrize(
    ("n_rows", "params", "message"),
    [
        (100_000, {"radius": 5}, r"about [45],\d{3},\d{3},\d{3} edges.*8 GiB.*smaller radius"),
        (100_000, {"n_neighbors": 9999}, r"1,000,000,000 edges.*11.2 GiB.*fewer neighbours"),
        (1_000_000, {}, r"1,000,000 series.*table cells.*fewer series at a time"),
    ],
)
def test_too_large_a_neighbour_graph_is_refused(n_rows, params, message, capped):
    with pytest.raises(ValueError, match=message):
        capped(refused_graph, n_rows, params)


def refused_matrix_of_long_series(is_square):
    X = waves(20_000, 400)
    return sd.pairwise_dtw(X, None if is_square else X[1:])


@pytest.mark.parametrize("is_square", [True, False])
def test_a_matrix_that_would_take_hours_is_refused(is_square, capped):
    with pytest.raises(ValueError, match=r"400 series.*table cells.*limit.*window"):
        capped(refused_matrix_of_long_series, is_square)


def refused_closure():
    return sd.metric_closure(np.broadcast_to(np.float32(1), (10_001, 10_001)))


def test_a_closure_of_too_many_points_is_refused(capped):
    with pytest.raises(ValueError, match=r"10,001 points.*limit of 5,000.*coreset"):
        capped(refused_closure)


@pytest.mark.parametrize(("n_steps", "length", "p"), [(100_001, 20, 2), (6001, 2, 3)])
def test_too_long_a_simplification_is_refused(n_steps, length, p, capped):
    X, message = waves(n_steps), f"{n_steps:,} steps to {length}.*limit.*Downsample"
    with pytest.raises(ValueError, match=message):
        capped(partial(sd.simplify, p=p), X[0], length)
    with pytest.raises(ValueError, match=message):
        capped(sd.DTWSimplifier(length, p=p).fit, X)


@pytest.mark.parametrize(("n_rows", "coreset_size"), [(301, "auto"), (100_000, 301)])
def test_the_exact_solver_refuses_too_large_a_coreset(n_rows, coreset_size, capped):
    model = sd.DTWKLMedian(3, solver="exact", coreset_size=coreset_size)
    with pytest.raises(ValueError, match=r"at most 300 series.*has 301.*coreset_size"):
        capped(model.fit, two_levels(n_rows))


def test_the_exact_solver_takes_a_coreset_at_its_limit(capped):
    labels = capped(sd.DTWKLMedian(1, solver="exact").fit_predict, two_levels(300))
    assert labels.tolist() == [0] * 300


@pytest.mark.parametrize("model", [sd.DTWKLMedian(1251), sd.DTWCoresetSampler(2501)])
def test_so_many_clusters_that_their_closure_is_too_large_are_refused(model, capped):
    with pytest.raises(ValueError, match=r"closure of 5,00\d points.*n_clusters"):
        capped(model.fit, two_levels(20_000))
