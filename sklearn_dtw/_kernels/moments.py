"""Means and standard deviations over the observed values of each series."""

import math

import numpy as np

from .jit import helper, kernel

# A spread under this share of the values is rounding noise on a flat series.
_FLAT = 2.0**-50


@helper
def _moments(x: np.ndarray) -> tuple[float, float, float]:
    """Return a power of two, and the mean and deviation of the values times it."""
    largest = anchor = 0.0
    for step in range(len(x)):
        if abs(x[step]) > largest:
            largest, anchor = abs(x[step]), x[step]
    # Scaled to about 1, no square overflows or vanishes.
    scale = math.ldexp(1.0, min(-math.frexp(largest)[1], 1000))
    anchor *= scale
    total = count = squares = 0.0
    for step in range(len(x)):
        if x[step] == x[step]:
            total += x[step] * scale - anchor
            count += 1
    mean = anchor + total / count
    for step in range(len(x)):
        if x[step] == x[step]:
            squares += (x[step] * scale - mean) ** 2
    deviation = math.sqrt(squares / count)
    return scale, mean, deviation if deviation > _FLAT else 0.0


@kernel
def variances(values: np.ndarray, starts: np.ndarray, lengths: np.ndarray, out: np.ndarray) -> None:
    """Add each series' variances, over its channels, to `out`."""
    for index in range(len(starts)):
        for channel in range(values.shape[1]):
            x = values[starts[index] : starts[index] + lengths[index], channel]
            scale, _, deviation = _moments(x)
            out[index] += (deviation / scale) ** 2


@kernel
def standardize(
    values: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    with_mean: bool,
    with_std: bool,
    out: np.ndarray,
) -> None:
    for index in range(len(starts)):
        start, stop = starts[index], starts[index] + lengths[index]
        for channel in range(values.shape[1]):
            scale, mean, deviation = _moments(values[start:stop, channel])
            shift = mean if with_mean else 0.0
            divisor = deviation if with_std and deviation else scale
            # A flat channel becomes exactly zero, without its rounding noise.
            factor = 0.0 if with_mean and not deviation else 1.0
            for step in range(start, stop):
                out[step, channel] = (
                    values[step, channel] * scale - shift
                ) * factor / divisor + 0.0
