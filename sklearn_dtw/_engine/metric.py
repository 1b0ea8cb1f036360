"""The settings of the distance, which travel as one value."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._kernels.block import Settings, Units, Window, radius_of
from .._kernels.dispatch import sweep_address
from .._kernels.sweep import Recurrence
from .._kernels.vector import FLOAT32_LANES, HEIGHT, LANES, ON, constant
from .collection import Collection

# Keeps a bound on a cost true, although the two are rounded differently.
SLACK = 1 + 1e-9

# Speed only: up to here a whole power is multiplied out and the channel loop is unrolled.
_MAX_WHOLE_POWER = 8
_MAX_UNROLLED_CHANNELS = 6


class Metric(NamedTuple):
    """A cost is a distance to the power `p`. The window is a radius or a fraction."""

    p: float = 2.0
    radius: int | None = None
    fraction: float | None = None
    penalty: float = 0.0  # the cost of each step off the diagonal
    skips_gaps: bool = False  # whether NaN in a pair's second series matches anything for free
    # For float32: the middle of each channel, and how far values reach from it. See `float32`.
    middles: tuple[float, ...] | None = None
    reach: float = 1.0

    def without_window(self) -> Metric:
        return self._replace(radius=None, fraction=None)

    def shortened(self, share: float) -> Metric:
        """Return the same window for series that were resampled to a share of their steps."""
        return self._replace(radius=math.ceil(self.radius * share)) if self.radius else self

    def with_penalty(self, penalty: float) -> Metric:
        return self._replace(penalty=float(penalty))

    def in_float64(self) -> Metric:
        return self._replace(middles=None, reach=1.0)

    def skipping_gaps(self) -> Metric:
        return self._replace(skips_gaps=True)

    def recurrence(
        self,
        n_channels: int,
        shares_rows: bool = False,
        records_moves: bool = False,
        band_width: int = 0,
    ) -> Recurrence:
        is_whole = self.p == int(self.p) and self.p <= _MAX_WHOLE_POWER
        return Recurrence(
            channels=constant(n_channels) if n_channels <= _MAX_UNROLLED_CHANNELS else None,
            p=constant(int(self.p)) if is_whole else None,
            has_window=ON if self._window[0] >= 0 and not band_width else None,
            has_penalty=ON if self.penalty else None,
            skips_gaps=ON if self.skips_gaps else None,
            shares_rows=ON if shares_rows else None,
            records_moves=ON if records_moves else None,
            band_width=constant(band_width) or None,
        )

    def for_kernels(self, n_channels: int, **options: Any) -> Settings:
        """Return the settings, with a sweep for the `options` of `recurrence`."""
        return _for_kernels(self, n_channels, **options)

    def for_pairs(
        self, pairs: Collection, penalties: np.ndarray | None, **options: Any
    ) -> tuple[Settings, np.ndarray]:
        """Return the settings and each pair's penalty, which by default is the metric's."""
        metric = self if penalties is None else self.with_penalty(1)
        penalties = np.full(len(pairs), float(self.penalty)) if penalties is None else penalties
        return metric.for_kernels(pairs.n_channels, **options), penalties

    def sliding_width(self, rows: Collection, columns: Collection) -> int:
        """Return the diagonals of a sliding band that serves all these pairs, or 0 for none."""
        if self._window[0] < 0 or not len(rows):
            return 0
        length = int(rows.lengths[0])
        width = 2 * radius_of.py_func(length, self._window) + 1
        is_even = all((one.lengths == length).all() for one in (rows, columns))
        return width if is_even and width < max(2 * HEIGHT, 8) else 0

    @property
    def _window(self) -> Window:
        if self.radius is None and self.fraction is None:
            return -1.0, 0.0
        return float(self.radius or 0), float(self.fraction or 0)

    def root(self, costs: np.ndarray) -> np.ndarray:
        """Turn costs into distances, in place."""
        costs **= 1 / self.p
        return costs

    @property
    def n_lanes(self) -> int:
        return LANES if self.middles is None else FLOAT32_LANES

    def radius_for(self, longer: int) -> int | None:
        """Return the radius for a pair whose longer series has this length."""
        return None if self._window[0] < 0 else radius_of.py_func(longer, self._window)

    def cells(self, n: Any, m: Any) -> Any:
        """Return about how many cells the table of two lengths has."""
        if self.radius is None and self.fraction is None:
            return n * m
        longer = np.maximum(n, m)
        radius = (self.radius or 0) + (self.fraction or 0) * longer
        return np.minimum(n * m, np.minimum(n, m) * (abs(n - m) + 2 * radius + 4))


@lru_cache(maxsize=256)
def _for_kernels(metric: Metric, n_channels: int, **options: Any) -> Settings:
    p, scale, units = float(metric.p), 1 / metric.reach, None
    if metric.middles is not None:
        units = Units(np.array(metric.middles * LANES), scale, scale**p)
    address = sweep_address(metric.recurrence(n_channels, **options), bool(units))
    margin = options.get("band_width", 0) // 2
    return Settings(n_channels, p, metric._window, float(metric.penalty), margin, units, address)
