"""Clustering more series than the workers' memory holds, on a Dask cluster."""

import resource

import dask
import dask.array as da
from distributed import Client, LocalCluster

from sklearn_dtw import DTWKMeans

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
        time, model = once(DTWKMeans(random_state=0).fit, _generated(n_rows))
        peaks = client.run(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    title = f"{len(model.labels_):,} x {_LENGTH}, {n_workers} worker(s)"
    show(title, time, model.n_iter_ + 1, max(peaks.values()) / 2**20, model.inertia_ / n_rows)
    return time


def workers(sources):
    """two workers against one, generating each chunk in every pass"""
    show("fit", "seconds", "passes", "peak GiB", "cost a row")
    show("speed-up", _fit(2_000_000, 1) / _fit(2_000_000, 2))


def ten_million(sources):
    """7.7 GB on two workers of 1.5 GB"""
    show("fit", "seconds", "passes", "peak GiB", "cost a row")
    _fit(10_000_000, 2)


TABLES = [workers, ten_million]
