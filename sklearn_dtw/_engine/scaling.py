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


def damp(guides: np.ndarray, series: Collection) -> None:
    """Shrink, in place, each guide that is far livelier than its series, which is as long."""
    moments.damp(frozen(series.values), series.starts, series.lengths, guides)
