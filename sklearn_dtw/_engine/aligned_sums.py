"""Aligning series to their centres, and adding up the values that meet each step."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._kernels.aligned_sums import sum_residuals
from .collection import Collection, flat
from .float32 import ROUGH, Error, in_float32
from .metric import Metric
from .ordering import label_order
from .parallel import chunks, map_chunks, run
from .paths import path_cells

# These constants are for speed, but decide which steps share float32, and so can nudge a centre.
# A smaller job is done in float64 before float32 would be set up.
_FEWEST_FLOAT32_CELLS = 2**23
_CHUNK_SCALE = 4  # most cells are skipped

_NO_RATES, _NO_FLAGS, _NO_PRICES = np.empty(0), np.empty(0, bool), np.empty((0, 4))


class Assigned(NamedTuple):
    """Series, each with the label of its centre."""

    series: Collection
    labels: np.ndarray
    weights: np.ndarray
    # Costs that the series will probably stay within, which saves work if they do.
    guesses: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Assigned:
        series, labels, weights, guesses = self
        return Assigned(series.take(rows), labels[rows], weights[rows], guesses[rows])


def means_of(centers: Collection, sums: np.ndarray) -> list[np.ndarray]:
    """Move each step to its mean. One that met only gaps, or nothing, keeps its value."""
    residuals, weights = sums[..., 0], sums[..., 1]
    values = centers.values + residuals / np.where(weights > 0, weights, 1)
    return list(Collection(values, centers.starts, centers.lengths))


def _fastest(metric: Metric, centers: Collection, members: Assigned, cells: float) -> Metric:
    """Return float32 if it pays, and can measure the usual cost in every cluster."""
    if cells < _FEWEST_FLOAT32_CELLS:
        return metric
    fast, totals = in_float32(metric, centers), np.bincount(members.labels, members.guesses)
    usual = totals[totals > 0] / np.bincount(members.labels)[totals > 0]
    return metric if Error.of(fast, centers, centers).is_doubtful(usual, ROUGH).any() else fast


def _align(
    centers: Collection,
    members: Assigned,
    metric: Metric,
    sums: np.ndarray,
    rates: np.ndarray = _NO_RATES,
    is_priced: np.ndarray = _NO_FLAGS,
    prices: np.ndarray = _NO_PRICES,
) -> np.ndarray:
    series, labels, weights, guesses = members
    costs = np.empty(len(labels))
    settings = metric.for_kernels(series.n_channels, records_moves=True)
    sum_residuals(
        centers.take(labels).packed, centers.values.ravel(),
        series.packed, flat(series.unfilled().values), weights, settings, guesses,
        rates, is_priced, sums.ravel(), prices, costs,
    )  # fmt: skip
    return costs


def aligned_sums(
    centers: Collection,
    members: Assigned,
    metric: Metric,
    n_jobs: int | None,
    is_exact: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """Align all members to centres that lie end to end. Return sums, and the members' costs.

    The sums, as (step, channel, 2), are of the weighted residuals and of the weights. Unless the
    result `is_exact`, a path may be one that only float32 cannot tell from the best.
    """
    order = label_order(members.labels, members.series)
    cells = path_cells(centers.lengths[members.labels], members.series, metric)
    if not is_exact:
        metric = _fastest(metric, centers, members, cells.sum())
    sums, costs = np.zeros((*centers.values.shape, 2)), np.empty(len(cells))

    def add_up(part: slice) -> tuple[slice, np.ndarray]:
        """Sum for just the centres that the chunk has, so that many clusters take no more room."""
        own = members.take(order[part])
        low, high = centers.starts[own.labels[0]], own.labels[-1]
        steps = slice(low, centers.starts[high] + centers.lengths[high])
        near = Collection(centers.values[steps], centers.starts - low, centers.lengths)
        own_sums = np.zeros_like(sums[steps])
        costs[order[part]] = _align(near, own, metric, own_sums)
        return steps, own_sums

    for steps, own_sums in map_chunks(add_up, cells[order], n_jobs, _CHUNK_SCALE, metric.n_lanes):
        sums[steps] += own_sums
    return sums, costs


def descend(
    centers: Collection,
    visits: Assigned,
    rates: np.ndarray,
    metric: Metric,
    n_jobs: int | None,
    n_priced: int = 0,
) -> np.ndarray:
    """Move centres, in their buffer, by one subgradient step for each rate.

    The visits are one minibatch for each rate, in order of label. Return two prices for each
    step of the buffer, summed over the last `n_priced` minibatches of its centre: what removing
    it saves at least, and what repeating it costs at most.
    """
    size = len(visits.labels) // len(rates)
    labels = visits.labels[::size]
    cells = path_cells(centers.lengths[visits.labels], visits.series, metric)
    counts = np.bincount(labels)
    n_later = counts.cumsum()[labels] - np.arange(1, len(labels) + 1)
    if labels[0] != labels[-1]:
        metric = _fastest(metric, centers, visits, cells.sum())
    sums, prices = np.zeros((*centers.values.shape, 2)), np.zeros((len(centers.values), 4))
    # A vector of float32 holds two minibatches. If they were of one centre, the second would
    # not meet it moved. So centres take turns, each at a pace that ends them all together.
    groups = chunks(np.bincount(visits.labels, cells), _CHUNK_SCALE, max(metric.n_lanes // size, 1))
    turns = -(n_later + 0.5) / counts[labels]

    def take_steps(steps: np.ndarray) -> None:
        members = visits.take((steps[:, None] * size + np.arange(size)).ravel())
        rates_at_ends = np.zeros(len(steps) * size)
        rates_at_ends[size - 1 :: size] = rates[steps]
        is_priced = (n_later[steps] < n_priced).repeat(size)
        _align(centers, members, metric, sums, rates_at_ends, is_priced, prices)

    def walk(group: slice) -> None:
        low, high = labels.searchsorted((group.start, group.stop))
        steps = low + turns[low:high].argsort(stable=True)
        for part in chunks(cells[steps * size] * size, _CHUNK_SCALE, multiple=2):
            take_steps(steps[part])

    run(walk, groups, n_jobs, cells.sum(), _CHUNK_SCALE)
    return prices[:, :2]
