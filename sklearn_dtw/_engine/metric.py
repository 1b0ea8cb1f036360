"""The settings of the distance, which travel as one value."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._kernels.block import Settings, radius_of
from .._kernels.vector import constant

# Keeps a bound on a cost true, although the two are rounded differently.
SLACK = 1 + 1e-9

# Speed only: up to here a whole power is multiplied out and the channel loop is unrolled.
_MAX_WHOLE_POWER = 8
_MAX_UNROLLED_CHANNELS = 3


class Metric(NamedTuple):
    """A cost is a distance to the power `p`. The window is a radius or a fraction."""

    p: float = 2.0
    radius: int | None = None
    fraction: float | None = None
    penalty: float = 0.0  # the cost of each step off the diagonal
    skips_gaps: bool = False  # whether NaN in a pair's second series matches anything for free

    def without_window(self) -> Metric:
        return self._replace(radius=None, fraction=None)

    def shortened(self, share: float) -> Metric:
        """Return the same window for series that were resampled to a share of their steps."""
        return self._replace(radius=math.ceil(self.radius * share)) if self.radius else self

    def with_penalty(self, penalty: float) -> Metric:
        return self._replace(penalty=float(penalty))

    def skipping_gaps(self) -> Metric:
        return self._replace(skips_gaps=True)

    def for_kernels(self, n_channels: int, penalties: np.ndarray | None = None) -> Settings:
        """Return the kernels' form of this. `penalties` give each pair a penalty of its own."""
        settings = _for_kernels(self, n_channels)
        return settings if penalties is None else settings._replace(penalty=penalties)

    def root(self, costs: np.ndarray) -> np.ndarray:
        """Turn costs into distances, in place."""
        costs **= 1 / self.p
        return costs

    def radius_for(self, longer: int) -> int | None:
        """Return the radius for a pair whose longer series has this length."""
        window = self.for_kernels(1).window
        return None if window is None else int(radius_of(longer, window))

    def cells(self, n: Any, m: Any) -> Any:
        """Return about how many cells the table of two lengths has."""
        if self.radius is None and self.fraction is None:
            return n * m
        longer = np.maximum(n, m)
        radius = (self.radius or 0) + (self.fraction or 0) * longer
        return np.minimum(n * m, np.minimum(n, m) * (abs(n - m) + 2 * radius + 4))


@lru_cache(maxsize=256)
def _for_kernels(metric: Metric, n_channels: int) -> Settings:
    p, radius, fraction = metric.p, metric.radius, metric.fraction
    is_whole = p == int(p) and p <= _MAX_WHOLE_POWER
    has_window = radius is not None or fraction is not None
    return Settings(
        channels=constant(n_channels) if n_channels <= _MAX_UNROLLED_CHANNELS else n_channels,
        p=constant(int(p)) if is_whole else float(p),
        window=(float(radius or 0), float(fraction or 0)) if has_window else None,
        penalty=np.array([metric.penalty]) if metric.penalty else None,
        skips_gaps=metric.skips_gaps or None,
    )
