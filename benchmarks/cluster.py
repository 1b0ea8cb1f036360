"""Clustering more series than the workers' memory holds, on a Dask cluster."""

import gc
import resource
import time
import timeit
from contextlib import suppress

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

from sklearn_dtw import DTWKMeans
from sklearn_dtw._boundary.dask_arrays import Chunks

from .measure import once, show
from .sources import classes

_CHUNK_ROWS, _LENGTH = 100_000, 96


def _chunk(seed):
    return classes(_CHUNK_ROWS, _LENGTH, seed=seed)[0]


def _generated(n_rows):
    shape = _CHUNK_ROWS, _LENGTH, 1
    chunks = [dask.delayed(_chunk)(seed) for seed in range(n_rows // _CHUNK_ROWS)]
    return da.concatenate([da.from_delayed(chunk, shape, float) for chunk in chunks])


def _fit(n_rows, n_workers):
    options = {"threads_per_worker": 1, "memory_limit": "1.5GB", "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(n_workers=n_workers, host="127.0.0.1", **options)
    with cluster, Client(cluster) as client:
        DTWKMeans(random_state=0).fit(_generated(2 * _CHUNK_ROWS))
        seconds, model = once(DTWKMeans(random_state=0).fit, _generated(n_rows))
        peaks = client.run(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    title = f"{n_rows:,} x {_LENGTH}, {n_workers} worker(s)"
    show(title, seconds, model.n_iter_ + 1, max(peaks.values()) / 2**20, model.inertia_ / n_rows)
    return seconds


def workers(sources):
    """two workers against one, generating each chunk in every pass"""
    show("fit", "seconds", "passes", "peak GiB", "cost a row")
    show("speed-up", _fit(2_000_000, 1) / _fit(2_000_000, 2))


def ten_million(sources):
    """7.7 GB on two workers of 1.5 GB"""
    show("fit", "seconds", "passes", "peak GiB", "cost a row")
    _fit(10_000_000, 2)


class _PlannedError(Exception):
    """Ends a call once its graph is ready for a scheduler."""


def _plan_only(graph, keys, **options):
    dict(graph.__dask_graph__() if hasattr(graph, "__dask_graph__") else graph)
    raise _PlannedError


def _planning_seconds(call, n_chunks, collects_garbage):
    X = da.zeros((n_chunks * _CHUNK_ROWS, _LENGTH), chunks=(_CHUNK_ROWS, -1))

    def plan():
        with dask.config.set(scheduler=_plan_only), suppress(_PlannedError):
            call(X)

    setup = gc.enable if collects_garbage else gc.disable
    return min(timeit.repeat(plan, setup, time.process_time, repeat=3, number=1))


def planning(sources):
    """process time to build, optimise and list a graph's tasks, which are not run"""
    model = DTWKMeans(random_state=0).fit(classes(200, _LENGTH)[0])
    calls = {
        "a fit's coreset": DTWKMeans(random_state=0).fit,
        "a fit's pass": lambda X: Chunks.of(X, None).map(print).compute(),
        "predict": lambda X: model.predict(X).compute(),
        "Dask's own map_blocks": lambda X: X.map_blocks(np.negative).compute(),
    }
    # Python's garbage collector slows down as objects pile up, whoever builds the graph.
    for collects in False, True:
        show(f"chunks, garbage collector {'on' if collects else 'off'}", "1,000", "10,000", "ratio")
        for name, call in calls.items():
            few, many = (_planning_seconds(call, n_chunks, collects) for n_chunks in (1000, 10_000))
            show(f"  {name}", few, many, many / few)


TABLES = [planning, workers, ten_million]
