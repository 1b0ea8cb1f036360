"""joblib's backends decide where work runs, and never what comes of it."""

import threading

import numpy as np
import pytest
from distributed import Client
from joblib import parallel_config
from numpy.testing import assert_array_equal

import sklearn_dtw as sd
from sklearn_dtw._engine import pairwise
from sklearn_dtw._engine.threads import count_threads


@pytest.mark.parametrize("backend", ["threading", "sequential", "loky", "multiprocessing"])
def test_a_matrix_is_the_same_under_any_backend(backend, rng):
    X = rng.random((600, 8))
    with parallel_config(backend=backend):
        found = sd.pairwise_dtw(X, n_jobs=2)
    assert_array_equal(found, sd.pairwise_dtw(X))


def test_configured_jobs_reach_a_matrix(rng, monkeypatch):
    tile, threads = pairwise.tile_costs, set()

    def spy(*arguments):
        threads.add(threading.current_thread())
        return tile(*arguments)

    monkeypatch.setattr(pairwise, "tile_costs", spy)
    with parallel_config(n_jobs=2):
        sd.pairwise_dtw(rng.random((600, 8)))
    assert threads
    assert threading.main_thread() not in threads


@pytest.mark.parametrize(
    ("settings", "by_default"),
    [
        ({}, 1),
        ({"n_jobs": 5}, 5),
        ({"backend": "loky", "n_jobs": 5}, 5),
        ({"prefer": "processes"}, 1),
    ],
)
def test_a_fit_takes_the_threads_that_it_is_given(settings, by_default):
    with parallel_config(**settings):
        assert [count_threads(None), count_threads(3)] == [by_default, 3]


def test_a_fit_does_not_take_a_thread_for_each_of_a_clusters():
    options = {"n_workers": 1, "threads_per_worker": 6, "dashboard_address": None}
    with Client(processes=False, **options), parallel_config(backend="dask"):
        assert [count_threads(None), count_threads(3)] == [1, 3]
        assert sd.DTWKMeans(1).fit(np.eye(3)).labels_.tolist() == [0, 0, 0]
