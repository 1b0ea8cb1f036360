"""Fitted centres, which measure and fill series with or without gaps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._engine.collection import Collection
from .._engine.distances import center_costs, paired_costs
from .._engine.gaps.warping import map_warps
from .._engine.metric import Metric
from .._engine.nearest import nearest_centers
from .gaps.templates import Members, filled_along


def _others(rows: np.ndarray, n: int) -> np.ndarray | slice:
    return np.delete(np.arange(n), rows) if len(rows) else slice(None)


@dataclass(frozen=True)
class Centers:
    shapes: Collection
    templates: Collection | None
    metric: Metric
    squared: bool  # whether a loss is a squared distance, or a distance
    n_jobs: int | None
    members: Members | None = None  # of the templates; only a fit passes them on

    def _fill(self, series: Collection, labels: np.ndarray) -> Collection:
        assert self.templates is not None
        return filled_along(self.templates.take(labels), series, self.metric)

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
        bounds = paired_costs(*pairs, self.metric.skipping_gaps()).reshape(n, k).T
        first = np.arange(k)[:, None] == bounds.argmin(axis=0)
        costs = self._filled_costs(series, first)
        rivals = ~first & (bounds <= costs.min(axis=0))
        return np.minimum(costs, self._filled_costs(series, rivals))

    def _in_chunks(
        self, function: Callable[[np.ndarray], None], series: Collection, gappy: np.ndarray
    ) -> None:
        map_warps(function, series, gappy, len(self.shapes), self.metric, self.n_jobs)

    def costs(self, series: Collection, gappy: np.ndarray) -> np.ndarray:
        """Return all costs (centres, series); `gappy` lists the rows with gaps."""
        costs, whole = np.empty((len(self.shapes), len(series))), _others(gappy, len(series))
        if len(gappy) < len(series):
            part = series.take(whole)
            costs[:, whole] = center_costs(part, self.shapes, self.metric, self.n_jobs)

        def measure(rows: np.ndarray) -> None:
            wanted = np.ones((len(self.shapes), len(rows)), dtype=bool)
            costs[:, rows] = self._filled_costs(series.take(rows), wanted)

        self._in_chunks(measure, series, gappy)
        return costs

    def nearest(
        self, series: Collection, gappy: np.ndarray, exact_losses: bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each series' nearest centre and its loss, which is faster if it may be rough."""
        labels, costs = np.empty(len(series), np.int64), np.empty(len(series))
        if len(gappy) < len(series):
            whole = _others(gappy, len(series))
            found = nearest_centers(
                series.take(whole), self.shapes, self.metric, self.n_jobs, exact_costs=exact_losses
            )
            labels[whole], costs[whole] = found

        def measure(rows: np.ndarray) -> None:
            table = self._nearest_filled(series.take(rows))
            labels[rows], costs[rows] = table.argmin(axis=0), table.min(axis=0)

        self._in_chunks(measure, series, gappy)
        return labels, costs if self.squared else self.metric.root(costs)

    def fill_into(self, out: np.ndarray, series: Collection, labels: np.ndarray) -> None:
        """Fill gappy series as their centres measure them, in a like buffer."""

        def fill(rows: np.ndarray) -> None:
            part = series.take(rows)
            out[part.steps()] = self._fill(part, labels[rows]).values

        self._in_chunks(fill, series, np.arange(len(series)))
