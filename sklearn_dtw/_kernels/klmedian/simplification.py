"""Splitting a series into the runs that single points represent best.

Each `_*_costs` routine writes, for runs from `start` to every later step, the run's
cost and the step that represents it.
"""

import math

import numpy as np
from numba import types

from ..block import fill
from ..jit import helper, kernel
from ..power import TIE
from ..vector import LANES, Buffer, Index, Vector, load, vector_code

MEAN, MEDIAN, VERTEX = range(3)


@helper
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


@helper
def _rank(x: np.ndarray, order: np.ndarray, ranks: np.ndarray) -> None:
    """Sort stably by counting, which costs little beside the runs and compiles at once."""
    for step in range(len(x)):
        value, rank = x[step, 0], 0
        for other in range(len(x)):
            rank += (x[other, 0] < value) | ((x[other, 0] == value) & (other < step))
        ranks[step], order[rank] = rank, step


@helper
def _median_costs(
    x: np.ndarray,
    order: np.ndarray,
    ranks: np.ndarray,
    start: int,
    costs: np.ndarray,
    picks: np.ndarray,
) -> None:
    """Follow the lower median through the series' sorted order as the run grows."""
    median, cost = ranks[start], 0.0
    costs[start], picks[start] = cost, start
    for end in range(start + 1, len(x)):
        was_odd, before = (end - start) % 2 == 1, x[order[median], 0]
        if was_odd == (ranks[end] < median):
            direction = -1 if was_odd else 1
            median += direction
            while not start <= order[median] <= end:
                median += direction
        cost += abs(x[end, 0] - (before if was_odd else x[order[median], 0]))
        costs[end], picks[end] = cost, order[median]


@helper
def _vertex_costs(
    table: np.ndarray, start: int, costs: np.ndarray, picks: np.ndarray, sums: np.ndarray
) -> None:
    for end in range(start, len(table)):
        row, own = table[end], 0.0
        pick, least = end, math.inf
        for vertex in range(np.uint64(start), np.uint64(end)):
            own += row[vertex]
            sums[vertex] += row[vertex]
            if sums[vertex] < least:
                pick, least = np.int64(vertex), sums[vertex]  # type: ignore[assignment]
        sums[end] = own
        costs[end], picks[end] = (own, end) if own < least else (least, pick)


@helper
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


@helper
def _split(x: np.ndarray, kind: int, p: float, sizes: np.ndarray, vertices: np.ndarray) -> None:
    m, n_runs = len(x), len(sizes)
    # best[end, r] is the least cost of the steps up to `end` in r + 1 runs, and `choices`
    # holds the last run's start and pick. The lanes take eight values of r.
    n_slots = (n_runs + LANES - 1) // LANES
    width = n_slots * LANES
    best, choices, before = np.empty(m * width), np.empty(m * width), np.empty(width)
    fill(best, m * n_slots, math.inf)
    table = np.empty((m, m) if kind == VERTEX else (0, 0))
    costs, sums = np.empty(m), np.empty(m)
    picks, order, ranks = np.empty(m, np.int64), np.empty(m, np.int64), np.empty(m, np.int64)
    for step in range(m):
        picks[step] = 0
    if kind == MEDIAN:
        _rank(x, order, ranks)
    if kind == VERTEX:
        _fill_table(x, p, table)
    for start in range(m):
        if kind == MEAN:
            _mean_costs(x, start, costs)
        elif kind == MEDIAN:
            _median_costs(x, order, ranks, start, costs, picks)
        else:
            _vertex_costs(table, start, costs, picks, sums)
        before[0] = math.inf if start else 0.0
        for r in range(1, width):
            before[r] = best[(start - 1) * width + r - 1] if start else math.inf
        for end in range(start, m):
            cost, choice = costs[np.uint64(end)], float(start * m + picks[np.uint64(end)])
            for slot in range(n_slots):
                _offer(best, choices, end * n_slots + slot, load(before, slot), cost, choice)
    end = m
    for run in range(n_runs - 1, -1, -1):
        start, vertices[run] = divmod(int(choices[(end - 1) * width + run]), m)
        sizes[run], end = end - start, start


@kernel
def split_into_runs(
    values: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    kind: int,
    p: float,
    sizes: np.ndarray,
    vertices: np.ndarray,
) -> None:
    """Write each series' run sizes and, unless they are means, the runs' representatives."""
    for row in range(len(starts)):
        x = values[starts[row] : starts[row] + lengths[row]]
        _split(x, kind, p, sizes[row], vertices[row])
