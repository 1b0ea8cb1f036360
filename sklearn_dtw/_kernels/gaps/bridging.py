"""Closing gaps: by straight lines, or by what an autoregressive model expects in them.

The kernels call no helpers, since a helper is compiled once alone and again in its caller.
"""

import numpy as np

from ..jit import kernel

# These change results. The order of the model:
ORDER = 3
# Higher lags are estimated from one series only, so they are shrunk.
_SHRINKAGE = 0.9
# What is left under this share of the energy is rounding, and is not modelled.
_NOISE = 1e-9


@kernel
def interpolate(
    values: np.ndarray, starts: np.ndarray, lengths: np.ndarray, out: np.ndarray
) -> None:
    """Write the series with straight lines across gaps, and level ones at the ends."""
    for index in range(len(starts)):
        start, stop = starts[index], starts[index] + lengths[index]
        for channel in range(values.shape[1]):
            last, low = start - 1, np.nan
            for step in range(start, stop + 1):
                high = values[np.uint64(step), channel] if step < stop else low
                if high == high:
                    low = low if last >= start else high
                    for between in range(last + 1, step):
                        share = (between - last) / (step - last)
                        out[np.uint64(between), channel] = low + share * (high - low)
                    if step < stop:
                        out[np.uint64(step), channel] = high
                    last, low = step, high


@kernel
def fit_taps(
    bounds: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    weights: np.ndarray,
    taps: np.ndarray,
) -> None:
    """Fit a model by Burg's method to each run of values between two bounds.

    `forward` and `backward` start as the values, and each row of `taps` as 1, 0, 0, ...
    """
    for index in range(len(taps)):
        start, stop, floor = bounds[index], bounds[index + 1], 0.0
        for order in range(1, ORDER + 1):
            if 2 * order > stop - start:
                break
            cross = energy = 0.0
            for step in range(start, stop - order):
                here = np.uint64(step)
                ahead, behind = forward[np.uint64(step + order)], backward[here]
                own, following = weights[here], weights[np.uint64(step + 1)]
                weights[here] = weight = own if own < following else following
                cross += weight * ahead * behind
                energy += weight * (ahead * ahead + behind * behind)
            if order == 1:
                floor = _NOISE * energy
            reflection = -2 * cross / (energy + floor) if floor > 0 else 0.0
            reflection *= _SHRINKAGE if order > 1 else 1.0
            for step in range(start, stop - order):
                ahead, behind = forward[np.uint64(step + order)], backward[np.uint64(step)]
                forward[np.uint64(step + order)] = ahead + reflection * behind
                backward[np.uint64(step)] = behind + reflection * ahead
            for lag in range(order // 2 + 1):
                low, high = taps[index, lag], taps[index, order - lag]
                taps[index, lag] = low + reflection * high
                taps[index, order - lag] = high + reflection * low


@kernel
def expect_gaps(
    bounds: np.ndarray,
    values: np.ndarray,
    gaps: np.ndarray,
    models: np.ndarray,
    band: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the likeliest value at each of the `gaps`, by banded Gaussian elimination.

    The inverse covariance of two steps is ``models[run, margin, lag]``, where the margin is the
    number of steps between the pair and the nearer end of the run, up to the order. `band` and
    `out` start as zeros, and `out` has `ORDER` spare entries.
    """
    run = 0
    for row in range(len(gaps)):
        step, total, column = gaps[row], 0.0, 0
        while step >= bounds[run + 1]:
            run += 1
        before, after = step - bounds[run], bounds[run + 1] - 1 - step
        for offset in range(-ORDER, ORDER + 1):
            margin = min(before + min(offset, 0), after - max(offset, 0))
            if margin >= 0:
                entry = models[np.uint64(run), np.uint64(min(margin, ORDER)), abs(offset)]
                value = values[np.uint64(step + offset)]
                if value == value:
                    total -= entry * value
                elif offset >= 0:
                    band[row, np.uint64(column)], column = entry, column + 1
        for lag in range(ORDER, 0, -1):
            if lag <= row:
                factor = band[row - lag, lag] / band[row - lag, 0]
                total -= factor * out[row - lag]
                for column in range(lag, ORDER + 1):
                    band[row, column - lag] -= factor * band[row - lag, column]
        out[row] = total
    for row in range(len(gaps) - 1, -1, -1):
        total = out[row]
        for lag in range(ORDER, 0, -1):
            total -= band[row, lag] * out[row + lag]
        out[row] = total / band[row, 0]
