"""Filling gaps from guides: series that are warped onto the gappy ones."""

import numpy as np

from ..._kernels.gaps import bridging, warping
from ..collection import Collection, frozen
from ..metric import Metric
from ..paths import find_paths


def interpolated(series: Collection) -> Collection:
    """Return the series with straight lines across their gaps, which they remember."""
    filled = np.empty_like(series.values)
    bridging.interpolate(frozen(series.values), series.starts, series.lengths, filled)
    return Collection(filled, series.starts, series.lengths, observed=series.values)


def warped(
    guides: Collection,
    series: Collection,
    metric: Metric,
    penalties: np.ndarray,
    guesses: np.ndarray,
) -> Collection:
    """Lay each guide over the gappy series at its position, which is as long."""
    paths = find_paths(guides, series, metric.skipping_gaps(), penalties, guesses)
    values = np.empty((series.lengths.sum(), series.n_channels))
    shifts, matches = np.empty((2, series.lengths.max() + 1))
    warping.warp(guides.packed, series.packed, *paths[:3], shifts, matches, values)
    return Collection.end_to_end(values, series.lengths)


def bridged(series: Collection, guides: np.ndarray, half_trust: float) -> Collection:
    """Fill the series along guides that lie end to end, in the guides' buffer."""
    scratch = np.empty((bridging.SCRATCH_ROWS, series.lengths.max()))
    model = np.empty(bridging.MODEL_SHAPE)
    values = frozen(series.values)
    bridging.bridge(values, series.starts, series.lengths, guides, half_trust, scratch, model)
    return Collection.end_to_end(guides, series.lengths)
