"""Templates: the shapes along which a cluster's gappy series are filled.

A centre is a poor guide as it stands: it is short, or its time axis is bent to suit
unconstrained warping. Its template is its members' mean under a stiff alignment, from
observed values only.
"""

import numpy as np

from ..._engine.aligned_sums import Cluster, aligned_sums
from ..._engine.collection import Collection
from ..._engine.gaps.filling import bridged, warped
from ..._engine.metric import SLACK, Metric
from ..._engine.resampling import resampled
from ..._engine.scaling import damp, variances
from ..job import Job
from ..lloyd import Clustering
from ..weighted import Weighted
from .outliers import is_wild

# The price of a step off the diagonal, as a share of the series' variance. Without
# one, a gap would swallow any stretch of the template for free.
_STIFFNESS = 0.5
# A template is rough, so gaps shorter than this lean more on a straight line.
_HALF_TRUST = 2.0
# Rows a template is made from: fewer if none has a gap, since it may never be used.
_TEMPLATE_ROWS, _SPARE_TEMPLATE_ROWS = 64, 24
# A template whose members have more cells than this stays their pointwise mean.
_TEMPLATE_CELLS = 2**29


def make_templates(data: Weighted, state: Clustering, job: Job) -> list[np.ndarray]:
    templates, metric = list(state.centers), job.metric._replace(p=2.0)
    n_rows = _SPARE_TEMPLATE_ROWS if data.series.observed is None else _TEMPLATE_ROWS
    for number, (_, members, weights, *_) in state.clusters().items():
        group = Weighted(members, weights).sample(n_rows, job.rng)
        even = resampled(group.series, group.median_length()).values
        even = even.reshape(len(group), -1, members.n_channels)
        level = np.sort(even.mean(axis=1), axis=0)[len(group) // 2]
        tame = np.flatnonzero(~is_wild(even, level, group.weights / group.weights.sum()))
        group, even = group.take(tame), even[tame]
        templates[number] = np.average(even, axis=0, weights=group.weights)
        unwarped = ((even - templates[number]) ** 2).sum(axis=(1, 2))
        cluster = Cluster(
            templates[number], group.series.unfilled(), group.weights, guesses=SLACK * unwarped
        )
        if cluster.cells(metric).sum() <= _TEMPLATE_CELLS:
            penalty = _STIFFNESS * np.median(variances(cluster.members))
            (sums,) = aligned_sums(
                [cluster], metric.with_penalty(penalty).skipping_gaps(), job.n_jobs
            )
            templates[number] = sums.mean(templates[number])
    return templates


def filled_along(templates: Collection, series: Collection, metric: Metric) -> Collection:
    """Fill each series along the template at its position."""
    guides, stiffness = resampled(templates, series.lengths), _STIFFNESS * variances(series)
    damp(guides.values, series)
    squares = np.nan_to_num(series.compact().values - guides.values) ** 2
    unwarped = np.add.reduceat(squares, guides.starts).sum(axis=1)
    laid = warped(guides, series, metric._replace(p=2.0), stiffness, SLACK * unwarped)
    return bridged(series, laid.values, _HALF_TRUST)
