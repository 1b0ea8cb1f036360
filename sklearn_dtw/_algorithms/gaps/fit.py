"""Clustering series with gaps, which are filled by warping each series to a centre."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..._engine.collection import Collection
from ..._engine.gaps.filling import interpolated
from ..._engine.limits import check_fillable
from ..centers import Centers
from ..job import Job
from ..lloyd import Clustering
from ..weighted import Weighted
from .templates import make_templates

_MOST_REFILLS = 3

# Clusters complete series; if told to be rough, quickly.
Fit = Callable[[Weighted, bool], Clustering]


def as_fit(algorithm: Callable[[Weighted, Any, Job], Clustering], settings: Any, job: Job) -> Fit:
    """Bind a clusterer's settings. A rough fit has one start and a few rounds."""
    quick = replace(settings, effort=settings.effort.rough())
    return lambda data, rough: algorithm(data, quick if rough else settings, job)


def fit_with_gaps(
    data: Weighted, fit: Fit, impute: bool, squared: bool, job: Job
) -> tuple[Centers, Clustering]:
    """Cluster roughly with straight lines in the gaps, fill from that, and cluster again.

    Starting again undoes clusters that only the lines had formed. Filled values steer
    alignments, but never enter a centre's update.
    """

    def centers_of(members: Weighted, state: Clustering) -> Centers:
        templates = Collection.of(make_templates(members, state, job)) if impute else None
        return Centers(Collection.of(state.centers), templates, job.metric, squared, job.n_jobs)

    gappy = data.series.with_gaps()
    if len(gappy) == 0:
        state = fit(data, False)
        return centers_of(data, state), state
    holed = data.series.take(gappy)
    check_fillable(holed.lengths, job.metric)
    filled = Weighted(interpolated(data.series), data.weights)
    centers, nearest = centers_of(filled, fit(filled, True)), None
    for _ in range(_MOST_REFILLS):
        centers.fill_into(filled.series.values, holed, nearest)
        state = fit(filled, False)
        centers = centers_of(filled, state)
        n_used = len(np.unique(state.labels))
        nearest, losses = centers.nearest(holed, np.arange(len(holed)))
        state.labels[gappy], state.losses[gappy] = nearest, losses
        if len(np.unique(state.labels)) >= n_used:  # no cluster lived on old fillings
            break
    return centers, replace(state, inertia=data.total(state.losses))
