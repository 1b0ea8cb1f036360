"""The warping penalty that ``penalty="auto"`` stands for."""

import numpy as np

from .._engine.scaling import variances
from .weighted import Weighted

# The penalty for z-normalised series. Clusters match true classes about equally well from
# half to twice this, and clearly worse without a penalty.
_SHARE = 0.2


def typical_spread(data: Weighted) -> float:
    """Return the median standard deviation of the series that are not flat, or 0.

    Neither a few wild series nor many dead ones set it.
    """
    spreads = np.sqrt(variances(data.series.unfilled()))
    varies = spreads > 0
    if not varies.any():
        return 0.0
    weights = data.weights[varies]
    return float(np.quantile(spreads[varies], 0.5, weights=weights, method="inverted_cdf"))


def chosen_penalty(penalty: float | None, data: Weighted, p: float) -> float:
    """Return a given penalty or, for None, one that scales with the data as costs do."""
    return _SHARE * typical_spread(data) ** p if penalty is None else penalty
