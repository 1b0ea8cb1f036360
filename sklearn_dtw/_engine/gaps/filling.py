"""Filling gaps from guides: series that are warped onto the gappy ones."""

import numpy as np

from ..._kernels.gaps import bridging
from ..collection import Collection, frozen
from ..metric import Metric
from .warping import read_at, warp_times


def interpolated(series: Collection) -> Collection:
    """Return the series with straight lines across their gaps, which they remember."""
    filled = np.empty_like(series.values)
    bridging.interpolate(frozen(series.values), series.starts, series.lengths, filled)
    return Collection(filled, series.starts, series.lengths, observed=series.values)


def comparable(series: Collection) -> Collection:
    """Return the series without gaps, for distances between all pairs of them.

    Each row is closed from its own values alone. Series without gaps are not copied.
    """
    return interpolated(series) if np.isnan(series.values).any() else series


def warped(
    guides: Collection,
    series: Collection,
    metric: Metric,
    penalties: np.ndarray,
    guesses: np.ndarray,
) -> Collection:
    """Lay each guide over the gappy series at its position, which is as long."""
    return read_at(guides, warp_times(guides, series, metric, penalties, guesses))


def bridged(series: Collection, guides: np.ndarray, half_trust: float) -> Collection:
    """Fill the series along guides that lie end to end, in the guides' buffer."""
    scratch = np.empty((bridging.SCRATCH_ROWS, series.lengths.max()))
    model = np.empty(bridging.MODEL_SHAPE)
    values = frozen(series.values)
    bridging.bridge(values, series.starts, series.lengths, guides, half_trust, scratch, model)
    return Collection.end_to_end(guides, series.lengths)
