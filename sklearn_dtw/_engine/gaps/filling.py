"""Closing the gaps of packed series, by straight lines or along guides."""

from dataclasses import replace

import numpy as np

from ..._kernels.gaps import bridging
from ..collection import Collection, frozen
from ..scaling import variances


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


def gap_places(series: Collection) -> np.ndarray:
    """Return where filled series had gaps, as flat positions in their values end to end."""
    return np.flatnonzero(np.isnan(series.unfilled().compact().values))


def remembering(values: np.ndarray, lengths: np.ndarray, places: np.ndarray) -> Collection:
    """Pack filled series that lie end to end, given their `gap_places`."""
    series, observed = Collection.end_to_end(np.array(values), np.array(lengths)), np.array(values)
    observed.flat[places] = np.nan
    return replace(series, observed=observed)


def deviations(series: Collection) -> np.ndarray:
    """Return the standard deviation (series, channel) of the observed values."""
    columns = (np.ascontiguousarray(one[:, None]) for one in series.values.T)
    channels = (Collection(one, series.starts, series.lengths) for one in columns)
    return np.sqrt(np.column_stack([variances(channel) for channel in channels]))


def bridged(series: Collection, guides: np.ndarray) -> Collection:
    """Fill the series along guides that lie end to end, in the guides' buffer."""
    scratch = np.empty((bridging.SCRATCH_ROWS, series.lengths.max()))
    model = np.empty(bridging.MODEL_SHAPE)
    values = frozen(series.values)
    bridging.bridge(values, series.starts, series.lengths, guides, scratch, model)
    return Collection.end_to_end(guides, series.lengths)
