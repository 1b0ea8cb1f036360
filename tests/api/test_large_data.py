"""Memory-mapped arrays, and Dask arrays on worker processes."""

import os
import pickle
import subprocess
import sys
import tracemalloc

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
from distributed import Client, LocalCluster, get_task_stream
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from samples import warped_classes, with_stretches_hidden
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_html_repr

import sklearn_dtw as sd
from sklearn_dtw._algorithms.kmeans import fit as kmeans
from sklearn_dtw._api import dask_fit

each_clusterer = pytest.mark.parametrize("kind", [sd.DTWKMeans, sd.DTWKLMedian])


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


def test_a_memmap_is_worked_through_in_bounded_memory(rng, tmp_path):
    X = np.lib.format.open_memmap(tmp_path / "X.npy", "w+", np.float32, (400_000, 40))
    X[:] = rng.random(X.shape, np.float32)
    model = sd.DTWKMeans(2, center_length=3, random_state=0).fit(X[:50])
    expected = model.transform(np.array(X[::997]))
    tracemalloc.start()
    labels, distances, score = model.predict(X), model.transform(X), model.score(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes  # a float64 copy would be twice that
    assert_array_equal(distances[::997], expected)
    assert_array_equal(labels, distances.argmin(axis=1))
    assert score == pytest.approx(-(distances.min(axis=1) ** 2).sum())
    X[-1, 3] = np.inf
    with pytest.raises(ValueError, match="Row 399999 "):
        model.predict(X)


@each_clusterer
@pytest.mark.parametrize("awkward", [False, True])
def test_a_dask_fit_matches_the_local_one(client, rng, kind, awkward):
    (X, _), weights, chunks = warped_classes(rng, 9000, length=16, noise=0.2), None, (900, 16)
    if awkward:  # gaps, padding, weights, a channel axis, and chunks that cut rows
        X = with_stretches_hidden(rng, X, every=9)[:, :, None]
        X[1::9, -3:] = np.nan
        weights, chunks = rng.integers(0, 3, 9000), (4000, 5, 1)
    lazy = da.from_array(X, chunks=chunks)
    lazy_weights = None if weights is None else da.from_array(weights, chunks=700)
    model = kind(3, random_state=0).fit(lazy, sample_weight=lazy_weights)
    assert model.inertia_ <= 1.02 * kind(3, random_state=0).fit(X, sample_weight=weights).inertia_
    assert model.inertia_ == pytest.approx(-model.score(X, sample_weight=weights))
    assert model.inertia_ == pytest.approx(-model.score(lazy, sample_weight=weights))
    assert_array_equal(model.labels_, model.predict(X))
    assert_array_equal(model.labels_[model.medoid_indices_], range(3))
    for method in model.predict, model.transform, model.fill_gaps:
        assert isinstance(method(lazy), da.Array)
        assert_array_equal(method(lazy).compute(), method(X))


@each_clusterer
def test_a_dask_pipeline_fits_on_the_coreset(client, rng, kind):
    X, y = warped_classes(rng, 3000, length=16)
    lazy, sampler = (
        da.from_array(X, chunks=300),
        sd.DTWCoresetSampler(3, coreset_size=60, random_state=0),
    )
    pipeline = make_pipeline(sampler, kind(3, random_state=0)).fit(lazy)
    assert_array_equal(sampler.coreset_, X[sampler.sample_indices_])
    assert sampler.sample_weight_.sum() == pytest.approx(3000, rel=0.1)
    direct = kind(3, random_state=0).fit(sampler.coreset_, sample_weight=sampler.sample_weight_)
    assert_allclose(pipeline[-1].cluster_centers_, direct.cluster_centers_)
    assert adjusted_rand_score(y, pipeline[-1].labels_) == 1
    assert_array_equal(pipeline.predict(lazy).compute(), pipeline[-1].labels_)


def test_a_cluster_that_a_pass_over_the_chunks_empties_is_refilled(monkeypatch):
    # The middle centre holds 3 and 7, and loses both once the outer ones have moved in.
    X, start = np.array([[2.0], [3.0], [7.0], [8.0]]), [[0], [5], [10]]
    # Leaves the starting centres as they are until the passes begin.
    monkeypatch.setattr(kmeans, "lloyd", lambda state, *_: state)
    model = sd.DTWKMeans(3, mean="mm", init=start, max_iter=1).fit(da.from_array(X, chunks=2))
    assert set(model.labels_) == {0, 1, 2}
    assert_array_equal(model.labels_, model.predict(X))
    assert model.inertia_ == pytest.approx(-model.score(X))


def test_a_graph_has_as_many_layers_for_any_number_of_chunks(rng):
    model = sd.DTWKMeans(2).fit(rng.random((9, 4)))
    few, many = (model.transform(da.ones((n, 4), chunks=(2, 4))) for n in (4, 4000))
    assert len(few.dask.layers) == len(many.dask.layers)


def test_a_killed_worker_does_not_change_the_result(client, rng, tmp_path):
    X = da.from_array(warped_classes(rng, 8000, 2, 12, noise=0.3)[0], chunks=(1000, 12))
    marker = tmp_path / "killed"

    def die_once(block, block_id=None):
        if block_id[0] == 5 and not marker.exists():
            marker.touch()
            os._exit(1)
        return block

    calm = sd.DTWKMeans(2, random_state=0).fit(X)
    shaken = sd.DTWKMeans(2, random_state=0).fit(X.map_blocks(die_once, meta=np.empty((0, 0))))
    assert marker.exists()
    assert_array_equal(shaken.cluster_centers_, calm.cluster_centers_)
    assert_array_equal(shaken.labels_, calm.labels_)
    client.wait_for_workers(2, timeout=120)


def test_joblib_work_runs_on_the_workers(client, rng):
    X, _ = warped_classes(rng, 600, length=12)
    folds, grid = KFold(2, shuffle=True, random_state=0), {"n_clusters": [2, 3]}
    search = GridSearchCV(sd.DTWKMeans(random_state=0, n_jobs=2), grid, cv=folds, n_jobs=2)
    jobs = {
        "_tile": lambda: sd.pairwise_dtw(X, n_jobs=2),
        "_fit_and_score": lambda: search.fit(X).cv_results_["mean_test_score"],
    }
    for name, job in jobs.items():
        with parallel_config(backend="dask"), get_task_stream(client) as stream:
            remote = job()
        assert any(name in str(task["key"]) for task in stream.data)
        assert_array_equal(remote, job())


def test_errors_name_the_row_of_the_whole_array(client, rng):
    X = rng.random((40, 6))
    X[33, 2] = np.nan
    with pytest.raises(ValueError, match="Row 33 "):
        sd.DTWKMeans(2, impute=False).fit(da.from_array(X, chunks=(10, 6)))
    lazy = da.from_array(X)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        sd.DTWKMeans(2).fit(lazy[lazy[:, 0] > 0.5])


@pytest.mark.parametrize(
    "call",
    [
        sd.SeriesScaler().fit,
        sd.DTWImputer().fit,
        sd.DTWSimplifier().fit,
        sd.DTWKNeighborsTransformer().fit,
        sd.DTWCoresetSampler().partial_fit,
        sd.pairwise_dtw,
        sd.dtw_mean,
        sd.dtw_median,
        sd.metric_closure,
        lambda X: sd.dtw(X[0], X[1]),
        lambda X: sd.simplify(X[0], 2),
        lambda X: sd.dtw_silhouette_score(X, np.arange(9) % 2),
        lambda X: sd.dtw_silhouette_scorer(sd.DTWKMeans(), X),
    ],
)
def test_whatever_takes_no_dask_array_says_so(call):
    with pytest.raises(TypeError, match="Dask"):
        call(da.ones((9, 9)))


def test_a_fit_imports_no_optional_or_slow_library():
    script = (
        "import sys; from sklearn_dtw import DTWKMeans; DTWKMeans(2).fit([[0, 1], [2, 3]]);"
        "print({'dask', 'distributed', 'matplotlib', 'tslearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.fixture
def counted(rng):
    """Give series, a Dask array of them, and a list that grows with each chunk that is read."""
    X, reads = warped_classes(rng, 600, length=12)[0], []
    lazy = da.from_array(X, chunks=(200, 12))
    with dask.config.set(scheduler="sync"):
        yield X, lazy.map_blocks(lambda chunk: reads.append(1) or chunk, meta=X[:0]), reads


@each_clusterer
def test_very_many_labels_are_gathered_once_and_only_when_asked_for(kind, counted, monkeypatch):
    monkeypatch.setattr("sklearn_dtw._api.dask_fit._MOST_EAGER_LABELS", 10)
    X, lazy, reads = counted
    model = kind(3, random_state=0).fit(X[:30]).fit(lazy)
    expected = model.predict(X)
    reads.clear()
    estimator_html_repr(model.set_params(trailing_nan="missing"))
    assert not reads
    assert_array_equal(model.labels_, expected)
    assert type(model.labels_) is np.ndarray
    assert len(reads) == 3
    assert len(model.fit(lazy).fit(X[:30]).labels_) == 30
    assert not hasattr(kind(), "labels_")


def test_labels_outlive_the_data(counted):
    X, lazy, reads = counted
    model = sd.DTWKMeans(3, random_state=0).fit(lazy)
    reads.clear()
    assert_array_equal(model.labels_, model.predict(X))
    assert not reads


def test_a_saved_model_holds_its_labels_and_nothing_of_dask(counted, monkeypatch):
    monkeypatch.setattr("sklearn_dtw._api.dask_fit._MOST_EAGER_LABELS", 10)
    X, lazy, _ = counted
    model = sd.DTWKMeans(3, random_state=0).fit(lazy)
    saved = pickle.dumps(model)
    assert b"dask" not in saved
    assert_array_equal(pickle.loads(saved).labels_, model.predict(X))


def test_what_a_pass_sends_back_does_not_grow_with_the_rows(rng):
    def bytes_of_a_visit(n_rows):
        X = rng.random((n_rows, 4))
        predictor = sd.DTWKMeans(2, random_state=0).fit(X[:20])._predictor()
        return len(pickle.dumps(dask_fit._visit(predictor, True, False, X, np.ones(n_rows), 0)))

    assert bytes_of_a_visit(20_000) < 1.5 * bytes_of_a_visit(200)


@pytest.mark.filterwarnings("ignore:X has feature names")
@each_clusterer
def test_set_output_gathers_no_lazy_result(kind, counted):
    X, lazy, reads = counted
    sampler = sd.DTWCoresetSampler(3, coreset_size=60, random_state=0)
    for model in kind(3, random_state=0), make_pipeline(sampler, kind(3, random_state=0)):
        assert isinstance(model.set_output(transform="pandas").fit_transform(lazy), da.Array)
        reads.clear()
        result = model.transform(lazy)
        assert not reads
        assert_array_equal(result.compute(), model.transform(X).to_numpy())


def test_a_dask_backed_xarray_is_read_like_one_in_memory(counted):
    X, days = counted[0].copy(), np.arange("2020-01-01", "2020-01-13", dtype="datetime64[D]")
    X[::7, -3:] = np.nan  # a gap, since the steps are dates
    table = xr.DataArray(X, coords={"time": days}, dims=["site", "time"])
    lazy, weights = table.chunk(site=200), xr.DataArray(np.ones(600)).chunk(100)
    model = sd.DTWKMeans(3, random_state=0).fit(lazy, sample_weight=weights)
    assert_array_equal(model.labels_, model.predict(table))
    assert model.score(lazy) == pytest.approx(model.score(table))
    for method in model.transform, model.fill_gaps:
        assert_array_equal(method(lazy).compute(), method(table))
    assert not np.isnan(model.fill_gaps(lazy).compute()).any()
    steps = make_pipeline(sd.DTWCoresetSampler(3, coreset_size=60), sd.DTWKLMedian(3)).fit(lazy)
    assert_array_equal(steps.predict(lazy).compute(), steps[-1].labels_)
    with pytest.raises(ValueError, match="transpose"):
        model.fit(lazy.T)
