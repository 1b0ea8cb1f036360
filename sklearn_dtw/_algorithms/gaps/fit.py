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
from ..representatives import is_well_observed
from ..weighted import Weighted
from .templates import make_templates, template_of

_MOST_REFILLS = 3
# The template of all series, which gives the first filling, is made from this many.
_OVERALL_ROWS = 256


def _with_templates(state: Clustering, method: Method, impute: bool, job: Job) -> Centers:
    templates, members = make_templates(state, job.rng) if impute else (None, None)
    shapes = Collection.of(state.centers)
    return Centers(shapes, templates, job.metric, method.squared, job.n_jobs, members)


def _overall(data: Weighted, method: Method, job: Job) -> Centers:
    """Return the template of all series, as the centre of a single cluster."""
    sample = data.sample(_OVERALL_ROWS, job.rng)
    template = Collection.of([template_of(sample.series, sample.weights)])
    return Centers(template, template, job.metric, method.squared, job.n_jobs)


def fit_centers(
    data: Weighted, method: Method, impute: bool, job: Job
) -> tuple[Centers, Clustering]:
    """Cluster distinct series, which may have gaps.

    Gaps are first filled along the template of all series, and the best observed series are
    clustered briefly, so that no cluster forms around what is missing. Then each gappy series
    is filled from its nearest centre, and all are clustered anew. Filled values steer
    alignments, but never enter a centre's update.
    """
    method.check(data, job.metric)
    gappy = data.series.with_gaps()
    if len(gappy) == 0:
        state = method.fit(data, job)
        return _with_templates(state, method, impute, job), state
    holed = data.series.take(gappy)
    check_fillable(holed.lengths, job.metric)
    filled, everyone = Weighted(interpolated(data.series), data.weights), np.arange(len(holed))
    _overall(filled, method, job).fill_into(filled.series.values, holed, 0 * everyone)
    better = np.flatnonzero(is_well_observed(data.series, data.weights))
    first = filled.take(better) if len(better) >= method.n_clusters else filled
    state = replace(method, effort=method.effort.brief()).fit(first, job)
    centers = _with_templates(state, method, impute, job)
    nearest, _ = centers.nearest(holed, everyone)
    for _ in range(_MOST_REFILLS):
        centers.fill_into(filled.series.values, holed, nearest)
        state = method.fit(filled, job)
        centers = _with_templates(state, method, impute, job)
        n_used = len(np.unique(state.labels))
        nearest, losses = centers.nearest(holed, everyone)
        state.labels[gappy], state.losses[gappy] = nearest, losses
        if len(np.unique(state.labels)) >= n_used:  # no cluster lived on old fillings
            break
    return centers, replace(state, inertia=data.total(state.losses))
