"""The scale of each series, over its observed values."""

import numpy as np

from .._kernels import moments
from .collection import Collection, frozen


def variances(series: Collection) -> np.ndarray:
    """Return each series' variance, summed over its channels."""
    out = np.zeros(len(series))
    moments.variances(frozen(series.values), series.starts, series.lengths, out)
    return out


def standardized(series: Collection, with_mean: bool, with_std: bool) -> np.ndarray:
    """Return a z-normalised copy of a buffer that the series fill."""
    out = np.empty_like(series.values)
    flags = bool(with_mean), bool(with_std)
    moments.standardize(frozen(series.values), series.starts, series.lengths, *flags, out)
    return out


def means_and_deviations(series: Collection) -> tuple[np.ndarray, np.ndarray]:
    """Return what `standardized` subtracts and divides by, for each series and channel."""
    # Standardising is linear, so the least and the greatest value give both away.
    (low, high), (scaled_low, scaled_high) = (
        [bound.reduceat(values, series.starts) for bound in (np.fmin, np.fmax)]
        for values in (series.values, standardized(series, True, True))
    )
    spans = scaled_high - scaled_low
    deviations = np.divide(high - low, spans, out=np.ones_like(low), where=spans > 0)
    return low - scaled_low * deviations, deviations
