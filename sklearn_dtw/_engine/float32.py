"""Working in float32, with twice the lanes, and knowing how far its costs can be off.

Values are shifted and scaled so that one side of every pair lies within 1 of zero. A value
on the other side is then at most 1 plus its difference away. So each difference is off by
a few roundings of 1 and of itself, and a sum over a path by one more rounding a cell.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .collection import Collection
from .metric import Metric

_ROUNDING = 2.0**-24
# Nearer to zero than this, in scaled units, squares could vanish.
_LEAST_REACH = 1e-10
# A cost is trusted if the rounding of the values cannot move it by more than this share.
_TRUSTED = 1e-4
# The same for a cost that only steers a search.
ROUGH = 1e-2
# Costs above this, in scaled units, may have met values that were cut off.
_LARGEST_COST = 1e13


def in_float32(metric: Metric, side: Collection, middles: np.ndarray | None = None) -> Metric:
    """Return the metric for float32 pairs that have one series in `side`, if it has one.

    By default, the `middles` that become zero are those of the channels' ranges.
    Powers other than 1 and 2 would soon leave the range of float32, and stay in float64.
    """
    if metric.p not in (1, 2):
        return metric
    values = side.values if len(side.values) == side.lengths.sum() else side.compact().values
    low, high = values.min(axis=0), values.max(axis=0)
    middles = (low + high) / 2 if middles is None else middles
    reach = float(np.maximum(high - middles, middles - low).max())
    if not 1e-100 < reach < 1e100 or metric.penalty > _LARGEST_COST * reach**metric.p:
        return metric
    return metric._replace(middles=tuple(middles.tolist()), reach=reach)


def reaches(series: Collection, metric: Metric) -> np.ndarray:
    """Return how far each series lies from zero, in scaled units."""
    series = series.compact()
    sizes = np.abs(series.values - metric.middles).max(axis=1) / metric.reach
    return np.maximum(np.maximum.reduceat(sizes, series.starts), _LEAST_REACH)


class Error(NamedTuple):
    """A computed cost c is within ``share * c + floor`` of the true one, if under `largest`."""

    share: float
    floor: Any  # a float, or one for each cost
    largest: float

    @classmethod
    def of(cls, metric: Metric, first: Collection, second: Collection) -> "Error":
        if metric.middles is None:
            return cls(0.0, 0.0, math.inf)
        n_cells, unit = int(first.lengths.max() + second.lengths.max()), metric.reach**metric.p
        share = 2 * _ROUNDING * (2 * n_cells + first.n_channels + 8)
        slip = 2 * _ROUNDING * math.sqrt(first.n_channels)  # of one difference
        if metric.p == 1:
            return cls(share, n_cells * slip * unit, _LARGEST_COST * unit)
        # For any t, (d + slip) ** 2 is at most (1 + t) * d ** 2 + (1 + 1 / t) * slip ** 2.
        floor = n_cells * (1 + 1 / _TRUSTED) * slip**2
        return cls(share + _TRUSTED, floor * unit, _LARGEST_COST * unit)

    def within(self, reach: np.ndarray, metric: Metric) -> "Error":
        """Return the smaller error of pairs of which one series has a `reach` under 1."""
        return self._replace(floor=self.floor * reach**metric.p)

    @property
    def margin(self) -> tuple[float, float]:
        """Return (factor, pad): a computed cost over ``c * factor + pad`` is truly above c's."""
        return (1 + self.share) ** 3, 3 * self.floor

    def widened(self, costs: np.ndarray) -> np.ndarray:
        factor, pad = self.margin
        return costs * factor + pad

    def is_doubtful(self, costs: np.ndarray, trusted: float = _TRUSTED) -> np.ndarray:
        """Mark the costs that are too small or too large for float32 to measure."""
        return (costs < self.floor / trusted) | (costs > self.largest)
