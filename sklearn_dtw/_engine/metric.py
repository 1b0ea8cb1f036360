"""The settings of the distance, which travel as one value."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._kernels.block import radius_of
from .._kernels.vector import constant

# Keeps a bound on a cost true, although the two are rounded differently.
SLACK = 1 + 1e-9
# Up to here a whole power is multiplied out and the channel loop is unrolled.
_MAX_WHOLE_POWER = 8
_MAX_UNROLLED_CHANNELS = 3


class Metric(NamedTuple):
    """A cost is a distance to the power `p`. The window is a radius or a fraction."""

    p: float = 2.0
    radius: int | None = None
    fraction: float | None = None

    def form(self, n_channels: int) -> tuple[Any, Any, Any]:
        """Return (channels, p, window) in the types that specialise the kernels."""
        return _form(self.p, self.radius, self.fraction, n_channels)

    def root(self, costs: np.ndarray) -> np.ndarray:
        """Turn costs into distances, in place."""
        costs **= 1 / self.p
        return costs

    def radius_for(self, longer: int) -> int | None:
        """Return the radius for a pair whose longer series has this length."""
        if self.radius is None and self.fraction is None:
            return None
        return int(radius_of(longer, self.form(1)[2]))

    def cells(self, n: Any, m: Any) -> Any:
        """Return about how many cells the table of two lengths has."""
        if self.radius is None and self.fraction is None:
            return n * m
        longer = np.maximum(n, m)
        radius = (self.radius or 0) + (self.fraction or 0) * longer
        return np.minimum(n * m, np.minimum(n, m) * (abs(n - m) + 2 * radius + 4))


@lru_cache(maxsize=256)
def _form(
    p: float, radius: int | None, fraction: float | None, n_channels: int
) -> tuple[Any, Any, Any]:
    whole = p == int(p) and p <= _MAX_WHOLE_POWER
    no_window = radius is None and fraction is None
    return (
        constant(n_channels) if n_channels <= _MAX_UNROLLED_CHANNELS else n_channels,
        constant(int(p)) if whole else float(p),
        None if no_window else (float(radius or 0), float(fraction or 0)),
    )
