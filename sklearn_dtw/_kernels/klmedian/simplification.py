"""Splitting a series into the runs that single points represent best.

Each `_*_costs` routine writes, for runs from `start` to every later step, the run's
cost and the step that represents it.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from ..buffer import Buffer
from ..jit import kernel, lean_helper
from ..power import TIE
from ..vector import LANES, Index, Vector
from ..vector_code import load, store, vector_code


class Scratch(NamedTuple):
    """Room for the longest series.

    ``best[end, r]`` is the least cost of the steps up to `end` in r + 1 runs, and `choices`
    holds the last run's start and pick. Their rows are as wide as `before`: whole vectors.
    """

    best: np.ndarray
    choices: np.ndarray
    before: np.ndarray
    costs: np.ndarray
    picks: np.ndarray


@lean_helper
def _mean_costs(x: np.ndarray, start: int, costs: np.ndarray) -> None:
    for end in range(start, len(x)):
        costs[end] = 0.0
    for channel in range(x.shape[1]):
        total = squares = 0.0
        for end in range(start, len(x)):
            value = x[end, channel] - x[start, channel]  # an offset would cost digits
            total += value
            squares += value * value
            costs[end] += squares - total * total / (end - start + 1)


@lean_helper
def _rank(x: np.ndarray, order: np.ndarray, ranks: np.ndarray) -> None:
    """Sort stably by counting, which costs little beside the runs and compiles at once."""
    for step in range(len(x)):
        value, rank = x[step, 0], 0
        for other in range(len(x)):
            rank += (x[other, 0] < value) | ((x[other, 0] == value) & (other < step))
        ranks[step], order[rank] = rank, step


@lean_helper
def _median_costs(
    x: np.ndarray,
    order: np.ndarray,
    ranks: np.ndarray,
    start: int,
    costs: np.ndarray,
    picks: np.ndarray,
) -> None:
    """Follow the lower median through the series' sorted order as the run grows."""
    median, pick, cost = ranks[start], start, 0.0
    costs[start], picks[start] = cost, pick
    for end in range(start + 1, len(x)):
        here, was_odd, before = np.uint64(end), (end - start) & 1 == 1, pick
        if was_odd == (ranks[here] < median):
            pick = -1
            while not start <= pick <= end:
                median += -1 if was_odd else 1
                pick = order[np.uint64(median)]
        cost += abs(x[here, 0] - x[np.uint64(before if was_odd else pick), 0])
        costs[here], picks[here] = cost, pick


@lean_helper
def _vertex_costs(
    table: np.ndarray, start: int, m: int, costs: np.ndarray, picks: np.ndarray
) -> None:
    sums = table[0]  # the table needs only what lies under its diagonal
    for end in range(start, m):
        row, own = table[end], 0.0
        pick, least = end, math.inf
        for vertex in range(np.uint64(start), np.uint64(end)):
            own += row[vertex]
            sums[vertex] += row[vertex]
            if sums[vertex] < least:
                pick, least = np.int64(vertex), sums[vertex]  # type: ignore[assignment]
        sums[end] = own
        costs[end], picks[end] = (own, end) if own < least else (least, pick)


@lean_helper
def _fill_table(x: np.ndarray, p: float, table: np.ndarray) -> None:
    for end in range(len(x)):
        for vertex in range(end):
            squared = 0.0
            for channel in range(x.shape[1]):
                squared += (x[end, channel] - x[vertex, channel]) ** 2
            table[end, vertex] = math.sqrt(squared) if p == 1 else squared ** (p / 2)


@vector_code(types.none)
def _offer(
    best: Buffer, choices: Buffer, slot: Index, before: Vector, cost: Vector, choice: Vector
) -> None:
    """Keep a run after `before` wherever it is clearly better than the best so far."""
    total, so_far = before + cost, best[slot]
    is_lower = total * TIE < so_far
    best[slot] = total.where(is_lower, so_far).value
    choices[slot] = choice.where(is_lower, choices[slot]).value


@kernel
def split_into_runs(
    values: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    p: float,
    by_mean: bool | None,
    sorting: tuple[np.ndarray, np.ndarray] | None,
    table: np.ndarray | None,
    scratch: Scratch,
    sizes: np.ndarray,
    vertices: np.ndarray,
) -> None:
    """Write each series' run sizes and, unless they are means, the runs' representatives.

    One of three is given, and only its code is compiled: `by_mean`, room for the `sorting`
    that medians need, or room for a `table` of costs between all steps.
    """
    best, choices, before, costs, picks = scratch
    width, n_runs = len(before), sizes.shape[1]
    n_slots = width // LANES
    for row in range(len(starts)):
        m = lengths[row]
        x = values[starts[row] : starts[row] + m]
        for slot in range(m * n_slots):
            store(best, slot, math.inf)
        if sorting is not None:
            _rank(x, sorting[0], sorting[1])
        if table is not None:
            _fill_table(x, p, table)
        for start in range(m):
            if by_mean is not None:
                _mean_costs(x, start, costs)
            if sorting is not None:
                _median_costs(x, sorting[0], sorting[1], start, costs, picks)
            if table is not None:
                _vertex_costs(table, start, m, costs, picks)
            before[0] = math.inf if start else 0.0
            for r in range(1, width):
                before[r] = best[np.uint64((start - 1) * width + r - 1)] if start else math.inf
            for end in range(start, m):
                cost, code = costs[np.uint64(end)], float(start * m + picks[np.uint64(end)])
                for slot in range(n_slots):
                    _offer(best, choices, end * n_slots + slot, load(before, slot), cost, code)
        end = m
        for run in range(n_runs - 1, -1, -1):
            choice = int(choices[(end - 1) * width + run])
            first = choice // m
            vertices[row, run], sizes[row, run], end = choice - first * m, end - first, first
