"""Views: the several ways in which series are compared.

A view is an array with a row for each series. Rows that are curves (length, channels) are
compared by DTW, and rows that are vectors by the Euclidean distance.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._engine.collection import Collection
from ..._engine.distances import paired_costs
from ..._engine.float32 import in_float32
from ..._engine.gaps.filling import comparable
from ..._engine.metric import Metric
from ..._engine.ordering import distinct_series
from ..._engine.pairwise import distance_tiles
from ..._engine.parallel import map_chunks
from ..._engine.resampling import resampled
from ..gaps.closing import Closer
from ..job import stay_silent
from ..penalty import chosen_penalty, typical_spread
from ..weighted import Weighted
from .features import PATTERN_STEPS, patterns, spectra
from .noise import filtered, wiener_gains

Views = dict[str, np.ndarray]

# These constants change results.
# Longer curves are averaged down: 512 steps gained nothing, and 128 lost accuracy.
_MAX_CURVE_STEPS = 256
# Spectra and patterns are cheap, so they see finer detail.
_MAX_STEPS = 4096
# Among very short series every step counts, so none is shortened to fewer than these.
_FEW_STEPS = 16
# The noise is measured on at most this many series.
_NOISE_ROWS = 3000
# Variation under this share of a series' size is rounding noise, and is not scaled up.
_FLAT = 1e-11
# Derived views are rounded to this grid, so rows that differ by rounding noise are equal.
# Sums of their products are then exact, in whichever order a matrix product adds them.
_GRID = 2.0**-14

# Speed only: the views of one value take about as long as this many cells.
_CELLS_PER_VALUE = 1000

_DERIVATIVES = "slopes", "curvature"
# These views largely repeat each other, so in a clustering each counts half.
MINOR_VIEWS = {*_DERIVATIVES, "spectrum"}


def on_grid(values: np.ndarray) -> np.ndarray:
    return np.rint(values / _GRID) * _GRID


def as_curves(series: Collection, length: int) -> np.ndarray:
    return resampled(series, length).values.reshape(len(series), length, -1)


def take(views: Views, rows: np.ndarray | slice) -> Views:
    return {name: view[rows] for name, view in views.items()}


def _sizes(curves: np.ndarray) -> np.ndarray:
    return np.abs(curves).max(axis=1, keepdims=True)


def _standardized(curves: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Give each channel of each curve a mean of 0 and, unless it is flat, a variance of 1."""
    centered = curves - curves.mean(axis=1, keepdims=True)
    spreads = centered.std(axis=1, keepdims=True)
    return centered / np.where(spreads > _FLAT * sizes, spreads, np.inf)


class Viewer(NamedTuple):
    """What the training series settled about the views, so that all rows get the same."""

    derivatives: int
    length: int  # every series is first resampled to this
    spread: float  # of a typical training series
    gains: np.ndarray | None  # of the filter against noise
    metric: Metric
    closer: Closer

    @classmethod
    def of(cls, data: Weighted, derivatives: int, metric: Metric, penalty: float | None) -> Viewer:
        length = data.median_length()
        metric = metric.with_penalty(chosen_penalty(penalty, data, metric.p))
        metric = metric.shortened(min(_MAX_CURVE_STEPS / length, 1))
        derivatives = derivatives if length >= PATTERN_STEPS else 0  # too short to have a shape
        spread = typical_spread(data) or float(np.nanmax(np.abs(data.series.values))) or 1.0
        length = int(np.clip(length, min(data.series.lengths.max(), _FEW_STEPS), _MAX_STEPS))
        gains = None
        if derivatives:
            sample = data.series.take(slice(None, None, -(-len(data) // _NOISE_ROWS)))
            curves = as_curves(comparable(sample.compact()), length)
            gains = wiener_gains(_standardized(curves, _sizes(curves)))
        return cls(derivatives, length, spread, gains, metric, Closer.of(data))

    @property
    def n_views(self) -> int:
        return 4 + self.derivatives if self.derivatives else 1

    def cells(self, n_channels: int) -> float:
        """Return the work of comparing two series in all views."""
        steps = min(self.length, _MAX_CURVE_STEPS)
        return self.metric.cells(steps, steps) * n_channels * (1 + self.derivatives)

    def _whole(self, series: Collection) -> np.ndarray:
        return as_curves(self.closer.closed(series.compact(), 1), self.length)

    def merged(self, data: Weighted) -> tuple[Weighted, np.ndarray]:
        """Merge the series that are equal at the common length. Also return each one's place."""
        firsts, places = distinct_series(Collection.of_array(self._whole(data.series)))
        return Weighted(data.series.take(firsts), np.bincount(places, data.weights)), places

    def _views(self, series: Collection) -> Views:
        whole = self._whole(series)
        curves = as_curves(
            Collection.of_array(filtered(whole, self.gains)), min(self.length, _MAX_CURVE_STEPS)
        )
        views = {"values": curves}
        if not self.derivatives:
            return views
        sizes = _sizes(whole)
        # Derivatives get the spread of the values, so that one penalty suits all curves.
        spread = self.spread / np.sqrt(series.n_channels)
        for name in _DERIVATIVES[: self.derivatives]:
            curves = np.gradient(curves, axis=1)
            views[name] = on_grid(_standardized(curves, sizes)) * spread
        views["spectrum"] = on_grid(spectra((whole - whole[:, :1]) / spread))
        whole = _standardized(whole, sizes)
        views["fine patterns"] = on_grid(patterns(whole, is_broad=False))
        views["broad patterns"] = on_grid(patterns(whole, is_broad=True))
        return views

    def views(self, series: Collection, n_jobs: int | None) -> Views:
        """Return the views of series, which may have gaps. No row affects another."""
        cells = np.full(len(series), self.length * series.n_channels * _CELLS_PER_VALUE)
        parts = map_chunks(lambda rows: self._views(series.take(rows)), cells, n_jobs)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def squared_norms(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", vectors, vectors)


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    out = first @ second.T
    out *= -2
    out += squared_norms(first)[:, None]
    out += squared_norms(second)
    return np.abs(out, out=out)  # only huge vectors have rounding errors


def distances(
    first: np.ndarray,
    second: np.ndarray | None,
    metric: Metric,
    n_jobs: int | None,
    advance: Callable[[int], Any] = stay_silent,
    precision: type = np.float64,
) -> np.ndarray:
    """Return all distances between rows of one view: within `first`, if `second` is None."""
    other = first if second is None else second
    if first.ndim == 2:
        out = squared_distances(first, other)
        advance(out.size)
        return np.sqrt(out, out=out)
    rows, columns = (
        Collection.of_array(first),
        None if second is None else Collection.of_array(second),
    )
    if precision is np.float32:
        metric = in_float32(metric, rows if columns is None else columns)
    out = np.empty((len(first), len(other)))
    for down, across, tile in distance_tiles(rows, columns, metric, n_jobs):
        out[down, across] = tile  # curves of one length come in slices
        advance(tile.size)
    return out


def chosen_distances(
    first: np.ndarray, second: np.ndarray, chosen: np.ndarray, metric: Metric
) -> np.ndarray:
    """Return the distances from each row of `first` to its `chosen` rows of `second`."""
    if first.ndim == 2:
        return np.sqrt([squared_norms(second[column] - first) for column in chosen.T]).T
    repeated = Collection.of_array(first).take(np.arange(len(first)).repeat(chosen.shape[1]))
    costs = paired_costs(repeated, Collection.of_array(second).take(chosen.ravel()), metric)
    return metric.root(costs).reshape(chosen.shape)
