"""Clustering series with gaps, which are filled by warping each series to a centre."""

from dataclasses import replace

import numpy as np

from ..._engine.collection import Collection
from ..._engine.gaps.filling import interpolated
from ..._engine.limits import check_fillable
from ..centers import Centers
from ..job import Job
from ..lloyd import Clustering
from ..method import Method
from ..weighted import Weighted
from .templates import make_templates

_MOST_REFILLS = 3


def _with_templates(state: Clustering, method: Method, impute: bool, job: Job) -> Centers:
    templates = Collection.of(make_templates(state.data, state, job)) if impute else None
    return Centers(Collection.of(state.centers), templates, job.metric, method.squared, job.n_jobs)


def fit_centers(
    data: Weighted, method: Method, impute: bool, job: Job
) -> tuple[Centers, Clustering]:
    """Cluster distinct series, which may have gaps.

    Gappy series are clustered briefly with straight lines in the gaps, filled from those
    clusters, and clustered anew, which undoes clusters that only the lines had formed.
    Filled values steer alignments, but never enter a centre's update.
    """
    method.check(data, job.metric)
    gappy = data.series.with_gaps()
    if len(gappy) == 0:
        state = method.fit(data, job)
        return _with_templates(state, method, impute, job), state
    holed = data.series.take(gappy)
    check_fillable(holed.lengths, job.metric)
    filled = Weighted(interpolated(data.series), data.weights)
    state = replace(method, effort=method.effort.brief()).fit(filled, job)
    centers, nearest = _with_templates(state, method, impute, job), None
    for _ in range(_MOST_REFILLS):
        centers.fill_into(filled.series.values, holed, nearest)
        state = method.fit(filled, job)
        centers = _with_templates(state, method, impute, job)
        n_used = len(np.unique(state.labels))
        nearest, losses = centers.nearest(holed, np.arange(len(holed)))
        state.labels[gappy], state.losses[gappy] = nearest, losses
        if len(np.unique(state.labels)) >= n_used:  # no cluster lived on old fillings
            break
    return centers, replace(state, inertia=data.total(state.losses))
