"""Clustering series with gaps, which are filled by warping each series to a centre.

A centre is a poor guide as it stands: it is short, or its time axis is bent to suit
unconstrained warping. Each centre therefore has a template: its members' mean under a
stiff alignment, from observed values only.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._engine.averaging import Cluster, pull_centers
from .._engine.collection import Collection
from .._engine.distances import center_costs, nearest_centers, paired_costs
from .._engine.limits import check_path_table
from .._engine.mending import bridged, interpolated, stretched, warped
from .._engine.metric import Metric
from .._engine.parallel import CHUNK_CELLS, chunks, run
from .._engine.scaling import variances
from .job import Job
from .lloyd import Clustering
from .weighted import Weighted

# The price of a step off the diagonal, as a share of the series' variance. Without
# one, a gap would swallow any stretch of the template for free.
_STIFFNESS = 0.5
# A template is rough, so gaps shorter than this lean more on a straight line.
_HALF_TRUST = 2.0
_MOST_REFILLS = 3
# Counted for each filling, however short, which bounds the memory of a chunk.
_ROW_CELLS = 4096
# Rows a template is made from: fewer if none has a gap, since it may never be used.
_TEMPLATE_ROWS, _SPARE_TEMPLATE_ROWS = 64, 24
# A template whose members have more cells than this stays their pointwise mean.
_TEMPLATE_CELLS = 2**29


def make_templates(data: Weighted, state: Clustering, job: Job) -> list[np.ndarray]:
    templates, metric = list(state.centers), job.metric._replace(p=2.0)
    refits, n_rows = {}, _SPARE_TEMPLATE_ROWS if data.series.observed is None else _TEMPLATE_ROWS
    for number, (_, members, weights, _) in state.clusters(data).items():
        group = Weighted(members, weights).sample(n_rows, job.rng)
        even = stretched(group.series, group.median_length()).values
        even = even.reshape(len(group), -1, members.n_channels)
        templates[number] = np.average(even, axis=0, weights=group.weights)
        cluster = Cluster(templates[number], group.series.unfilled(), group.weights)
        if cluster.cells(metric).sum() <= _TEMPLATE_CELLS:
            refits[number] = cluster._replace(stiffness=_STIFFNESS * variances(cluster.members))
    pulls = pull_centers(list(refits.values()), metric, job.n_jobs)
    for number, pull in zip(refits, pulls, strict=True):
        templates[number] = pull.mean(templates[number])
    return templates


def check_fillable(series: Collection, metric: Metric) -> None:
    length = int(series.lengths.max())
    check_path_table(length, length, metric.cells(length, length))


@dataclass(frozen=True)
class Centers:
    """Fitted centres, which measure and fill series with or without gaps."""

    shapes: Collection
    templates: Collection | None
    metric: Metric
    squared: bool  # whether a loss is a squared distance, or a distance
    n_jobs: int | None

    def _fill(self, series: Collection, labels: np.ndarray) -> Collection:
        assert self.templates is not None
        guides = stretched(self.templates.take(labels), series.lengths)
        stiffness = _STIFFNESS * variances(series)
        laid = warped(guides, series, self.metric._replace(p=2.0), stiffness)
        return bridged(series, laid.values, _HALF_TRUST)

    def _filled_costs(self, series: Collection, wanted: np.ndarray) -> np.ndarray:
        """Return the costs (centres, series) that are wanted, and infinity elsewhere."""
        costs = np.full(wanted.shape, np.inf)
        rows, labels = np.nonzero(wanted.T)
        if len(rows):
            filled = self._fill(series.take(rows), labels)
            costs[labels, rows] = paired_costs(self.shapes.take(labels), filled, self.metric)
        return costs

    def _nearest_filled(self, series: Collection) -> np.ndarray:
        """Return costs that are exact for every centre that could be the nearest."""
        k, n = len(self.shapes), len(series)
        rows, labels = np.divmod(np.arange(n * k), k)
        # A gap that matches anything for free costs no more than any filling of it.
        pairs = self.shapes.take(labels), series.take(rows)
        bounds = paired_costs(*pairs, self.metric, np.zeros(n * k)).reshape(n, k).T
        first = np.arange(k)[:, None] == bounds.argmin(axis=0)
        costs = self._filled_costs(series, first)
        rivals = ~first & (bounds <= costs.min(axis=0))
        return np.minimum(costs, self._filled_costs(series, rivals))

    def _in_chunks(
        self, function: Callable[[np.ndarray], None], series: Collection, gappy: np.ndarray
    ) -> None:
        gappy = gappy[np.argsort(series.lengths[gappy], stable=True)]
        lengths = series.lengths[gappy]
        check_fillable(series.take(gappy), self.metric)
        cells = self.metric.cells(lengths, lengths) * len(self.shapes) * series.n_channels
        parts = chunks(cells + _ROW_CELLS * len(self.shapes), 4 * CHUNK_CELLS)
        run(function, [gappy[part] for part in parts], self.n_jobs)

    def costs(self, series: Collection, gappy: np.ndarray) -> np.ndarray:
        """Return all costs (centres, series); `gappy` lists the rows with gaps."""
        if len(gappy) == 0:
            return center_costs(series, self.shapes, self.metric, self.n_jobs)
        costs = np.empty((len(self.shapes), len(series)))
        for whole in _others(gappy, len(series)):
            costs[:, whole] = self.costs(series.take(whole), gappy[:0])

        def measure(rows: np.ndarray) -> None:
            wanted = np.ones((len(self.shapes), len(rows)), dtype=bool)
            costs[:, rows] = self._filled_costs(series.take(rows), wanted)

        self._in_chunks(measure, series, gappy)
        return costs

    def nearest(self, series: Collection, gappy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each series' nearest centre and its loss."""
        labels, costs = self._nearest_costs(series, gappy)
        return labels, costs if self.squared else self.metric.root(costs)

    def _nearest_costs(self, series: Collection, gappy: np.ndarray) -> tuple[np.ndarray, ...]:
        if len(gappy) == 0:
            return nearest_centers(series, self.shapes, self.metric, self.n_jobs)
        labels, costs = np.empty(len(series), np.int64), np.empty(len(series))
        for whole in _others(gappy, len(series)):
            labels[whole], costs[whole] = self._nearest_costs(series.take(whole), gappy[:0])

        def measure(rows: np.ndarray) -> None:
            table = self._nearest_filled(series.take(rows))
            labels[rows], costs[rows] = table.argmin(axis=0), table.min(axis=0)

        self._in_chunks(measure, series, gappy)
        return labels, costs

    def fill_into(
        self, out: np.ndarray, series: Collection, labels: np.ndarray | None = None
    ) -> None:
        """Fill gappy series, by default from their nearest centres, in a like buffer."""

        def fill(rows: np.ndarray) -> None:
            part = series.take(rows)
            own = self._nearest_filled(part).argmin(axis=0) if labels is None else labels[rows]
            out[part.steps()] = self._fill(part, own).values

        if len(series):
            self._in_chunks(fill, series, np.arange(len(series)))


def _others(rows: np.ndarray, n: int) -> Iterator[np.ndarray]:
    """Yield the remaining rows, if there are any."""
    if len(rows) < n:
        yield np.delete(np.arange(n), rows)


# Clusters complete series; if told to be rough, quickly.
Fit = Callable[[Weighted, bool], Clustering]


def as_fit(algorithm: Callable[[Weighted, Any, Job], Clustering], settings: Any, job: Job) -> Fit:
    """Bind a clusterer's settings. A rough fit has one start and a few rounds."""
    quick = replace(settings, n_init=1, max_iter=min(settings.max_iter, 2))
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
    check_fillable(holed, job.metric)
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
