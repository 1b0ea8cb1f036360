"""Closing gaps: by straight lines, or along a guide that is bent to meet their edges.

Each channel of each series is handled on its own, as a strided view with NaN for gaps.
"""

import numpy as np

from ..jit import helper, kernel

# The residual from a guide is modelled as autoregressive, of this order.
_ORDER = 3
# Higher lags are estimated from one series only, so they are shrunk.
_SHRINKAGE = 0.9
# How much a term that involves a gap counts in the estimate.
_GAP_WEIGHT = 0.02
# What is left under this share of the energy is rounding, and is not modelled.
_NOISE = 1e-9
SCRATCH_ROWS, MODEL_SHAPE = 5 + _ORDER, (_ORDER + 2, _ORDER + 1)


@helper
def _draw_lines(x: np.ndarray, out: np.ndarray) -> None:
    last = -1
    for step in range(len(x) + 1):
        if step < len(x) and x[step] != x[step]:
            continue
        low, high = x[last if last >= 0 else step], x[step if step < len(x) else last]
        for between in range(last + 1, step):
            out[between] = low + (between - last) / (step - last) * (high - low)
        if step < len(x):
            out[step] = high
        last = step


@kernel
def interpolate(
    values: np.ndarray, starts: np.ndarray, lengths: np.ndarray, out: np.ndarray
) -> None:
    """Write the series with straight lines across gaps, and level ones at the ends."""
    for index in range(len(starts)):
        start, stop = starts[index], starts[index] + lengths[index]
        for channel in range(values.shape[1]):
            _draw_lines(values[start:stop, channel], out[start:stop, channel])


@helper
def _fit_model(residual: np.ndarray, scratch: np.ndarray, model: np.ndarray) -> None:
    """Fit by Burg's method, and leave the inverse covariance in `model`.

    Its entry for two steps is ``model[margin, lag]``, where the margin is the number of
    steps between the pair and the nearer end of the series, up to the order.
    """
    forward, backward, weights = scratch[0], scratch[1], scratch[2]
    taps, n = model[_ORDER + 1], len(residual)
    _draw_lines(residual, forward)
    for step in range(n):
        backward[step] = forward[step]
        weights[step] = 1.0 if residual[step] == residual[step] else _GAP_WEIGHT
    for lag in range(_ORDER + 1):
        taps[lag] = lag == 0
    floor = 0.0
    for order in range(1, min(_ORDER, n // 2) + 1):
        cross = energy = 0.0
        for step in range(n - order):
            ahead, behind = forward[step + order], backward[step]
            weights[step] = min(weights[step], weights[step + 1])
            cross += weights[step] * ahead * behind
            energy += weights[step] * (ahead * ahead + behind * behind)
        if order == 1:
            floor = _NOISE * energy
        reflection = -2 * cross / (energy + floor) if floor > 0 else 0.0
        reflection *= _SHRINKAGE if order > 1 else 1.0
        for step in range(n - order):
            ahead, behind = forward[step + order], backward[step]
            forward[step + order] = ahead + reflection * behind
            backward[step] = behind + reflection * ahead
        for lag in range(order // 2 + 1):
            low, high = taps[lag], taps[order - lag]
            taps[lag], taps[order - lag] = (low + reflection * high, high + reflection * low)
    for lag in range(_ORDER + 1):
        total = 0.0
        for margin in range(_ORDER + 1):
            if margin + lag <= _ORDER:
                total += taps[margin] * taps[margin + lag]
            model[margin, lag] = total


@helper
def _expect_gaps(
    residual: np.ndarray, model: np.ndarray, band: np.ndarray, out: np.ndarray
) -> None:
    """Solve for the likeliest residual in the gaps, by banded Gaussian elimination."""
    n = len(residual)
    for step in range(n):
        out[step] = 0.0
        if residual[step] == residual[step]:
            continue
        for lag in range(_ORDER + 1):
            band[lag, step] = 0.0
        for other in range(max(step - _ORDER, 0), min(step + _ORDER + 1, n)):
            margin = min(min(step, other), n - 1 - max(step, other))
            entry = model[min(margin, _ORDER), abs(other - step)]
            if residual[other] == residual[other]:
                out[step] -= entry * residual[other]
            elif other >= step:
                band[other - step, step] = entry
        for above in range(max(step - _ORDER, 0), step):
            if residual[above] != residual[above]:
                factor = band[step - above, above] / band[0, above]
                out[step] -= factor * out[above]
                for lag in range(step - above, _ORDER + 1):
                    band[lag - step + above, step] -= factor * band[lag, above]
    for step in range(n - 1, -1, -1):
        if residual[step] != residual[step]:
            for lag in range(1, min(_ORDER + 1, n - step)):
                out[step] -= band[lag, step] * out[step + lag]
            out[step] /= band[0, step]


@kernel
def bridge(
    values: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    guides: np.ndarray,
    scratch: np.ndarray,
    model: np.ndarray,
) -> None:
    """Replace guides, which lie end to end, with the series as filled along them.

    A gap gets the guide, plus the mean residual, plus the likeliest departure from that mean.
    """
    written = 0
    for index in range(len(starts)):
        start, n = starts[index], lengths[index]
        residual, bend = scratch[3, :n], scratch[0]
        for channel in range(values.shape[1]):
            x = values[start : start + n, channel]
            guide = guides[written : written + n, channel]
            level = count = 0.0
            for step in range(n):
                if x[step] == x[step]:
                    count += 1
                    level += (x[step] - guide[step] - level) / count
            for step in range(n):
                residual[step] = x[step] - guide[step] - level
            _fit_model(residual, scratch, model)
            _expect_gaps(residual, model, scratch[4:], bend)
            for step in range(n):
                guide[step] = x[step] if x[step] == x[step] else guide[step] + level + bend[step]
        written += n
