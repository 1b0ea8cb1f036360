"""Donors: the complete series that resemble a gappy one, as given or in shape.

Gappy series are arrays (series, step, channel), less their observed means. Their donors
are arrays (series, donor, step, channel), less the same means.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..ranking import least_columns

# Filled values blur what series share, so gappy ones are left out if this share is complete.
_ENOUGH_COMPLETE = 1 / 3
# A guide's size is judged by the observed steps only as far as they show this share of its
# variance. An event that lies inside a gap cannot be measured outside it.
_FAIR_SHARE = 0.25
# A series is an outlier once it reaches this many times as far as most others.
_OUTLYING = 4
# The worth of a donor whose values in a series' gaps were all filled in.
_LEAST_WORTH = 1e-6
# A cost under this share of the squares that it was found from is rounding.
_ROUNDING = 1e-9


def complete_if_enough(n_rows: int, gappy: np.ndarray, wanted: int) -> np.ndarray:
    """Return the complete rows if they are a fair part of the number wanted, or else all."""
    rows = np.arange(n_rows)
    complete = np.delete(rows, gappy)
    return complete if len(complete) >= _ENOUGH_COMPLETE * min(wanted, len(rows)) else rows


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Divide, with 1 where the divisor is 0."""
    return np.divide(above, below, out=np.ones(np.broadcast(above, below).shape), where=below > 0)


def zeroed(x: np.ndarray) -> np.ndarray:
    """Return series with 0 in their gaps."""
    return np.where(np.isnan(x), 0, x)


def unseen_variance(whole: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Return what a variance over the observed steps lacks of a fair share of the whole."""
    return np.maximum(_FAIR_SHARE * whole - observed, 0)


def robust(weights: np.ndarray, series: np.ndarray) -> np.ndarray:
    """Return weights (..., series) that add up to 1, and give outlying series next to none.

    A cost says nothing of what a donor holds inside the gap, which may be a spike.
    """
    # `reduceat` is four times as fast as `max` along a short axis.
    values, starts = series.ravel(), np.arange(0, series.size, series.size // weights.size)
    highest, lowest = np.maximum.reduceat(values, starts), np.minimum.reduceat(values, starts)
    reach = np.maximum(highest, -lowest).reshape(weights.shape)
    order = np.argsort(reach, axis=-1)
    below = np.cumsum(np.take_along_axis(weights, order, axis=-1), axis=-1)
    middle = (below <= below[..., -1:] / 2).sum(axis=-1, keepdims=True)
    usual = np.take_along_axis(reach, np.take_along_axis(order, middle, axis=-1), axis=-1)
    weights = weights * np.minimum(ratio(_OUTLYING * usual, reach), 1) ** 4
    return weights / weights.sum(axis=-1, keepdims=True)


def _weighted_sums(weights: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return sums (series, donor, channel) over columns (channel, step, donor)."""
    # One product for each series, as a larger one would round differently in each batch.
    return (np.ascontiguousarray(weights.mT)[:, :, None] @ columns)[:, :, 0].mT


def worth_of(x: np.ndarray, were_seen: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Return the share of each series' gaps that each donor observed, as (series, donor).

    `own` is each series' place among the donors, or -1. It is worth nothing to itself.
    """
    gaps = np.isnan(x)
    seen = _weighted_sums(gaps * 1.0, np.ascontiguousarray(were_seen.T)).sum(axis=2)
    shares = np.maximum(seen / gaps.sum(axis=(1, 2))[:, None], _LEAST_WORTH)
    return shares * (np.arange(len(were_seen)) != own[:, None])


def nearest_donors(
    x: np.ndarray, levels: np.ndarray, pool: np.ndarray, worth: np.ndarray, count: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the nearest of a pool over the observed steps, in order, for each of two views.

    The first takes donors as given. The second moves and scales each to the series' mean
    and spread. The `worth` of each donor to each series divides its cost, and comes with it.
    """
    seen, rows = ~np.isnan(x), np.arange(len(x))[:, None]
    n_seen = seen.sum(axis=1, keepdims=True)
    shares, x = seen / n_seen, zeroed(x)
    pool_levels = pool.mean(axis=1)
    pool = pool - pool_levels[:, None]
    columns = np.ascontiguousarray(pool.T)
    squares, means = columns**2, _weighted_sums(shares, columns)
    variances = np.maximum(_weighted_sums(shares, squares) - means**2, 0)
    covariances = _weighted_sums(shares * x, columns)
    own_variances = (shares * x**2).sum(axis=1, keepdims=True)
    unseen = unseen_variance(squares.mean(axis=1).T, variances)
    as_given = np.ones_like(means), means + pool_levels - levels
    in_shape = np.sqrt(ratio(own_variances + unseen, variances + unseen)), np.zeros_like(means)
    for gains, offsets in as_given, in_shape:
        energies = own_variances + gains**2 * variances
        misses = np.maximum(energies - 2 * gains * covariances, _ROUNDING * energies) + offsets**2
        costs = np.where(worth > 0, ratio((n_seen * misses).sum(axis=2), worth), np.inf)
        nearest = least_columns(costs, count)
        donors = pool.take(nearest, axis=0)
        donors *= gains[rows, nearest, None]
        donors += (offsets - gains * means)[rows, nearest, None]
        # In a small pool even a worthless donor is among the nearest. A level line replaces it.
        donors[worth[rows, nearest] == 0] = 0
        yield donors, np.maximum(worth[rows, nearest], _LEAST_WORTH)


def own_shifts(x: np.ndarray, heed: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the shifts of each series that match it best, as its donors, with their worth.

    They serve a series that repeats itself. `heed` says how much each value matters.
    """
    (n, length, _), gaps = x.shape, np.isnan(x)
    x, seen, rows = zeroed(x), 1.0 - gaps, np.arange(n)[:, None]

    def by_shift(fixed: np.ndarray, moved: np.ndarray) -> np.ndarray:
        size = 2 * length
        products = np.fft.rfft(fixed, size, axis=1).conj() * np.fft.rfft(moved, size, axis=1)
        return np.roll(np.fft.irfft(products.sum(axis=2), size), length - 1, axis=1)[:, :-1]

    # A value that a shift lacks is taken at the mean, and so misses by the value itself.
    energy = (heed * x**2).sum(axis=(1, 2))[:, None]
    costs = np.maximum(
        energy - 2 * by_shift(heed * x, x) + by_shift(heed, x**2), _ROUNDING * energy
    )
    shares = np.rint(by_shift(1 - seen, seen)) / gaps.sum(axis=(1, 2))[:, None]
    worth = np.maximum(shares, _LEAST_WORTH) ** 2
    costs[:, length - 1] = np.inf  # no shift at all
    best = least_columns(costs / worth, min(count, 2 * length - 2))
    padded = np.zeros((n, 3 * length - 2, x.shape[2]))
    padded[:, length - 1 : 2 * length - 1] = x
    return sliding_window_view(padded, length, axis=1).mT[rows, best], worth[rows, best]
