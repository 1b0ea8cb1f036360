"""Each peer's call for a job, with its input converted beforehand.

A function returns {peer: call} for the peers that can do the job.
"""

import math
from functools import partial

import aeon.distances
import numpy as np
import tsdistances
import tslearn.metrics
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier as AeonClassifier
from aeon.clustering.averaging import elastic_barycenter_average
from dtaidistance import dtw, dtw_barycenter, dtw_ndim
from tslearn.barycenters import dtw_barycenter_averaging
from tslearn.neighbors import KNeighborsTimeSeriesClassifier as TslearnClassifier
from tslearn.utils import to_time_series_dataset

from .measure import seconds


def channels_first(X):
    series = [np.ascontiguousarray(x.T) for x in X]
    return np.array(series) if len({len(x) for x in X}) == 1 else series


def fastest(calls):
    """Return the best peer's name and seconds."""
    times = {name: seconds(call) for name, call in calls.items()}
    return min(times.items(), key=lambda item: item[1])


def _radius(window, length):
    return window if window is None or isinstance(window, int) else math.ceil(window * length)


def _tslearn_band(radius):
    return (
        {} if radius is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": radius}
    )


def pairwise(X, p=2, window=None, penalty=0):
    if penalty:
        return _penalised(X, penalty)
    length, single = max(map(len, X)), X[0].shape[1] == 1
    radius, equal = _radius(window, length), min(map(len, X)) == length
    if p not in (1, 2):
        return {}
    flat = [x.ravel() if single else x for x in X]
    calls = {
        "dtaidistance": partial(
            (dtw if single else dtw_ndim).distance_matrix_fast,
            np.array(flat) if equal else flat,
            window=None if radius is None else radius + 1,
            inner_dist="euclidean" if p == 1 else "squared euclidean",
            parallel=False,
        )
    }
    if p == 2:
        share = None if radius is None else radius / length
        padded = to_time_series_dataset(X)
        calls["tslearn"] = partial(tslearn.metrics.cdist_dtw, padded, **_tslearn_band(radius))
        calls["aeon"] = partial(
            aeon.distances.dtw_pairwise_distance, channels_first(X), None, share
        )
        if single and equal:
            band = 1.0 if share is None else share
            calls["tsdistances"] = partial(
                tsdistances.dtw_distance, np.array(flat), None, band, False
            )
    return calls


def _penalised(X, penalty):
    """Every peer that can charge for a step off the diagonal, on one channel and one length."""
    flat = np.ascontiguousarray(X[:, :, 0])
    adtw = aeon.distances.adtw_pairwise_distance
    return {
        "aeon": partial(adtw, channels_first(X), warp_penalty=penalty),
        "dtaidistance": partial(
            dtw.distance_matrix_fast, flat, penalty=math.sqrt(penalty), parallel=False
        ),
        "tsdistances": partial(tsdistances.adtw_distance, flat, None, 1.0, penalty, False),
    }


def pair(x, y):
    return {
        "aeon": partial(aeon.distances.dtw_distance, x, y),
        "dtaidistance": partial(dtw.distance_fast, x, y),
        "tslearn": partial(tslearn.metrics.dtw, x, y),
        "tsdistances": partial(tsdistances.dtw_distance, x, y, 1.0, False),
    }


def path(x, y):
    return {
        "aeon": partial(aeon.distances.dtw_alignment_path, x, y),
        "dtaidistance": partial(dtw.warping_path_fast, x, y),
        "tslearn": partial(tslearn.metrics.dtw_path, x, y),
    }


def ten_mm_steps(X):
    """Each call starts from the first of some one-channel series."""
    flat, swapped = np.ascontiguousarray(X[:, :, 0]), channels_first(X)
    return {
        "dtaidistance": partial(dtw_barycenter.dba_loop, flat, flat[0], 10, None, use_c=True),
        "tslearn": partial(dtw_barycenter_averaging, X, init_barycenter=X[0], max_iter=10, tol=0),
        "aeon": partial(
            elastic_barycenter_average, swapped, max_iters=10, tol=0, init_barycenter=swapped[0]
        ),
    }


def nearest_neighbor(X, y, queries, window):
    radius = _radius(window, X.shape[1])
    theirs = TslearnClassifier(1, metric="dtw", metric_params=_tslearn_band(radius) or None)
    other = AeonClassifier(distance="dtw", distance_params={"window": window})
    return {
        "tslearn": partial(theirs.fit(X, y).predict, queries),
        "aeon": partial(other.fit(channels_first(X), y).predict, channels_first(queries)),
    }
