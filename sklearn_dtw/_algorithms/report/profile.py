"""A typical curve of a group of series, on its members' own time axis.

A DTW mean only minimises a cost, so it may put a peak at any time, jump and zigzag. A
profile averages the members along smooth warps whose mean is no warp at all.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..._engine.collection import Collection
from ..._engine.gaps.filling import comparable
from ..._engine.gaps.warping import read_at, warp_times
from ..._engine.metric import Metric
from ..._engine.pairwise import pairwise_distances
from ..._engine.parallel import map_chunks
from ..._engine.resampling import resampled
from ..representatives import is_well_observed
from ..weighted import Weighted

# A step off the diagonal costs this share of the curve's variance, plus a multiple of what
# the curve leaves unexplained. Otherwise warps would line up the noise, and invent waves.
_PENALTY, _NOISE_PENALTY = 0.05, 4.0
# For the same reason, warps are found on copies that are blurred by this share of the length.
_BLUR = 0.015
# A member is enlarged at most this many times as much as any that is within this share of the
# most complete one. If its peak lies in a gap, its noise would otherwise be taken for the peak.
_MOST_GAIN, _AS_COMPLETE = 3, 0.95
# Rounds of aligning and averaging. The curve hardly moves after that many.
_ROUNDS = 4
# The mean counts a value beyond these quantiles as if it lay on them, so that a few huge
# members cannot pull the curve away from all the others.
_CLIPPED_AT = np.array([0.1, 0.9])
# With this many members, a band's edge is within about one percentile of that of all.
_MOST_MEMBERS = 2000
# The first curve is the most central of this many members.
_START_CANDIDATES = 24
# Warps are smooth, so those of longer series can be found on copies of this length.
_MOST_ALIGNED_STEPS = 1024


class Profile(NamedTuple):
    curve: np.ndarray  # (length, n_channels); NaN where no member has a value
    bands: np.ndarray  # (n_quantiles, length, n_channels)


def _as_array(series: Collection) -> np.ndarray:
    return series.values.reshape(len(series), -1, series.n_channels)


def _with_marks(series: Collection) -> Collection:
    """Close the gaps, and add a channel for each channel that is 1 where it was observed.

    Resampling would otherwise spread each NaN to its neighbours.
    """
    series = series.compact()
    values = np.hstack([comparable(series).values, ~np.isnan(series.values)])
    return Collection.end_to_end(values, series.lengths)


def _with_gaps(marked: Collection) -> np.ndarray:
    """Return equally long series from `_with_marks` as an array with their gaps open."""
    values, marks = np.split(_as_array(marked), 2, axis=2)
    return np.where(marks >= 0.5 * marks.max(axis=1, keepdims=True), values, np.nan)


def _quantiles(members: np.ndarray, weights: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Return the weighted quantiles of the observed values at each step."""
    order = members.argsort(axis=0)  # NaN goes last
    ranked = np.take_along_axis(members, order, axis=0)
    cumulative = np.where(np.isnan(ranked), 0, weights[order]).cumsum(axis=0)
    # The factor keeps the rounding of weights from deciding a tie.
    ranks = [(cumulative < share * (1 - 1e-12) * cumulative[-1]).sum(axis=0) for share in quantiles]
    return np.take_along_axis(ranked, np.array(ranks, int).reshape(-1, *members.shape[1:]), axis=0)


def _mean(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    low, high = _quantiles(members, weights, _CLIPPED_AT)
    shares = weights[:, None, None] * ~np.isnan(members)
    above = np.nan_to_num(members.clip(low, high) - low)
    return low + (shares * above).sum(axis=0) / shares.sum(axis=0).clip(np.finfo(float).tiny)


def _level_and_spread(values: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values = np.broadcast_to(values, seen.shape)
    # Counted from the lowest value, a flat channel has a spread of exactly zero.
    lowest = values.min(axis=1, where=seen, keepdims=True, initial=np.inf)
    above = np.where(seen, values - lowest, 0)
    level = lowest + above.mean(axis=1, where=seen, keepdims=True)
    return level, above.std(axis=1, where=seen, keepdims=True)


def _standardized(members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the members with a spread of 1, and the spread that each had."""
    level, spread = _level_and_spread(members, ~np.isnan(members))
    return (members - level) / np.where(spread > 0, spread, 1), spread


def _capped(spreads: np.ndarray, own: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Limit the spreads that members are given, by how far the most complete are enlarged."""
    gains, shares = spreads / np.where(own > 0, own, np.inf), seen.mean(axis=(1, 2))
    most = _MOST_GAIN * gains[shares >= _AS_COMPLETE * shares.max()].max(axis=0)
    return np.where((gains > most) & (most > 0), most * own, spreads)


def _blurred(marked: Collection) -> np.ndarray:
    values, _ = np.split(_as_array(marked), 2, axis=2)
    smooth = gaussian_filter1d(values, _BLUR * values.shape[1], axis=1, mode="nearest")
    return np.where(np.isnan(_with_gaps(marked)), np.nan, smooth)


def _times(
    guides: Collection, series: Collection, metric: Metric, n_jobs: int | None
) -> np.ndarray:
    def align(rows: slice) -> np.ndarray:
        return warp_times(guides.take(rows), series.take(rows), metric)

    cells = metric.cells(series.lengths, series.lengths) * series.n_channels
    return np.concatenate(map_chunks(align, cells, n_jobs))


def _repeated(curve: np.ndarray, count: int) -> Collection:
    return Collection.of([curve]).take(np.zeros(count, int))


def _matched(
    shapes: np.ndarray, own: np.ndarray, curve: np.ndarray, metric: Metric, n_jobs: int | None
) -> np.ndarray:
    """Give standardised members the level and spread that the curve has at their steps.

    A member that is only higher or larger than the curve is then not warped to make up
    for that. Its gaps are filled with the curve, laid along its observed steps.
    """
    seen = ~np.isnan(shapes)
    level, spread = _level_and_spread(curve, seen)
    matched = level + _capped(spread, own, seen) * shapes
    if len(gappy := np.flatnonzero(~seen.all(axis=(1, 2)))):
        curves = _repeated(curve, len(gappy))
        laid = read_at(curves, _times(curves, Collection.of_array(matched[gappy]), metric, n_jobs))
        matched[gappy] = np.where(seen[gappy], matched[gappy], _as_array(laid))
    return matched


def _start(members: Weighted, metric: Metric, n_jobs: int | None) -> np.ndarray:
    """Return the most central of some well-observed members."""
    full = members.take(np.flatnonzero(is_well_observed(members.series, members.weights)))
    some = full.sample(_START_CANDIDATES, np.random.default_rng(0))
    closed = comparable(some.series.compact())
    distances = pairwise_distances(closed, None, metric.with_penalty(_PENALTY), n_jobs)
    totals = (distances * some.weights).sum(axis=1)
    return closed[np.argmax(totals <= totals.min() * (1 + 1e-6))]  # rounding decides no tie


def _centered(times: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Undo the mean warp: read each member's times where their mean is a whole step."""
    times = times.reshape(len(weights), -1, 1)
    steps, means = np.arange(times.shape[1]), np.average(times[:, :, 0], axis=0, weights=weights)
    return read_at(
        Collection.of_array(times), np.tile(np.interp(steps, means, steps), len(times))
    ).values


def _warps(
    marked: Collection, weights: np.ndarray, metric: Metric, n_jobs: int | None
) -> np.ndarray:
    """Align equally long members to their evolving mean shape, and return their times."""
    shapes, spreads = _standardized(_blurred(marked))
    curve, unexplained = _start(Weighted(Collection.of_array(shapes), weights), metric, n_jobs), 0.0
    for _ in range(_ROUNDS):
        stiff = metric.with_penalty(
            _PENALTY * curve.var(axis=0).sum() + _NOISE_PENALTY * unexplained
        )
        matched = _matched(shapes, spreads, curve, stiff, n_jobs)
        times = _times(Collection.of_array(matched), _repeated(curve, len(shapes)), stiff, n_jobs)
        times = _centered(times, weights)
        # A spread of 1 suits a whole member, but not the part of one that was observed.
        closed = np.where(np.isnan(shapes).any(axis=1, keepdims=True), matched, shapes)
        aligned = _as_array(read_at(Collection.of_array(closed), times))
        curve = np.average(aligned, axis=0, weights=weights)
        errors = ((aligned - curve) ** 2).sum(axis=2).mean(axis=1)
        unexplained = np.quantile(errors, 0.5, weights=weights, method="inverted_cdf")
    return times.reshape(len(weights), -1, 1)


def profile(data: Weighted, quantiles: np.ndarray, metric: Metric, n_jobs: int | None) -> Profile:
    """Return the profile of series in canonical order. Only the metric's window counts."""
    length = data.median_length()
    data = data.sample(_MOST_MEMBERS, np.random.default_rng(0))
    marked, n_steps = resampled(_with_marks(data.series), length), min(length, _MOST_ALIGNED_STEPS)
    radius = metric.radius_for(length)
    metric = Metric(radius=None if radius is None else radius * n_steps // length)
    times = _warps(resampled(marked, n_steps), data.weights, metric, n_jobs)
    times = resampled(
        Collection.of_array(times * (length - 1) / max(n_steps - 1, 1)), length
    ).values
    members, aligned = _with_gaps(marked), _with_gaps(read_at(marked, times))
    # Warping must neither open a gap in the curve nor close one that all members share.
    is_blank = np.isnan(members).all(axis=0) | np.isnan(aligned).all(axis=0)
    aligned = np.where(is_blank, members, aligned)
    return Profile(_mean(aligned, data.weights), _quantiles(aligned, data.weights, quantiles))
