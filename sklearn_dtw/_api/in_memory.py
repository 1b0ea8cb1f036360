"""Fitting a clusterer to series in memory."""

from typing import Any, NamedTuple

import numpy as np

from .._algorithms.centers import Centers
from .._algorithms.gaps.fit import fit_centers
from .._algorithms.job import Job
from .._algorithms.method import Method
from .._algorithms.penalty import chosen_penalty
from .._algorithms.representatives import rows_of, typical_members, usual_distances
from .._algorithms.weighted import canonical
from .._boundary import parameters as check
from .._boundary.series import Reader
from .._boundary.weighted_series import unwrap


class Fitted(NamedTuple):
    """What a fit found out about all training rows."""

    centers: Centers
    labels: np.ndarray  # a lazy array after a fit on Dask
    inertia: float
    medoids: np.ndarray  # each cluster's typical row, or -1 if it has no members
    n_iter: int
    # Each cluster's usual distance for each step, by which a report judges new series.
    usual_distances: np.ndarray | None = None


def fit_in_memory(X: Any, sample_weight: Any, read: Reader, method: Method, job: Job) -> Fitted:
    X, multipliers = unwrap(X)
    rows, k = read(X), method.n_clusters
    check.check_enough_rows(len(rows), k)
    weights = check.check_weights(sample_weight, len(rows))
    fit_weights = check.check_some_weight(check.combined_weights(weights, multipliers, len(rows)))
    data, places = canonical(rows.series, fit_weights)
    if multipliers is not None and not np.all(multipliers):
        check.check_coreset_size(len(data), k)
    job = job.with_penalty(chosen_penalty(method.penalty, data, job.metric.p))
    centers, state = fit_centers(data, method, read.gap_advice is None, job)
    labels, losses = state.labels[places], state.losses[places]
    if len(rest := np.flatnonzero(places < 0)):  # rows without weight are labelled all the same
        gappy = np.flatnonzero(np.isin(rest, rows.gappy))
        labels[rest], losses[rest] = centers.nearest(rows.series.take(rest), gappy)
    medoids = typical_members(rows.series, labels, losses, weights, k)
    if method.centers_are_members:  # another series may lie at distance zero from a centre too
        at_zero = np.flatnonzero((losses == 0) & (places >= 0))
        medoids = np.where(medoids >= 0, rows_of(centers.shapes, rows.series, at_zero), -1)
    distances = np.sqrt(losses) if method.squared else losses
    usual = usual_distances(
        distances / rows.series.lengths ** (1 / job.metric.p), labels, weights, k
    )
    return Fitted(centers, labels, float((weights * losses).sum()), medoids, state.n_iter, usual)
