"""Pieces: the stretches around gaps in which a long series is filled.

A short series is one piece. In a long one, a piece is a few times as long as its gaps, so
the work follows the gaps and not the square of the length.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..collection import Collection
from ..parallel import chunks, run
from ..resampling import resampled
from .filling import interpolated

Result = TypeVar("Result")

# These change results. A piece has at least this many steps, and this many times a gap's.
_SHORTEST_PIECE, _STEPS_PER_GAP_STEP = 256, 4

# These change speed only: the cells that one value of a piece is worth for each donor, and
# a chunk large enough that threads seldom wait for each other's small NumPy calls.
_CELLS_PER_VALUE, _CHUNK_SCALE = 128, 8
_FEW_DONORS_READ, _MOST_DONORS_READ = 32, 128


class Gaps(NamedTuple):
    """Runs of missing values in one channel, ordered by row, channel and step."""

    rows: np.ndarray
    channels: np.ndarray
    firsts: np.ndarray
    sizes: np.ndarray

    def take(self, chosen: np.ndarray) -> "Gaps":
        return Gaps(*(field[chosen] for field in self))


def find_gaps(series: Collection) -> Gaps:
    packed = series.compact()
    channels, steps = np.nonzero(np.isnan(packed.values).T)
    rows = np.searchsorted(packed.starts, steps, side="right") - 1
    is_first = np.ones(len(steps), dtype=bool)
    is_first[1:] = (np.diff(steps) != 1) | (np.diff(rows) != 0) | (np.diff(channels) != 0)
    heads = np.flatnonzero(is_first)
    sizes, order = np.diff(heads, append=len(steps)), np.argsort(rows[heads], stable=True)
    heads = heads[order]
    return Gaps(rows[heads], channels[heads], (steps - packed.starts[rows])[heads], sizes[order])


class Pieces(NamedTuple):
    """The same stretch of some series of one length, and the missing values that it fills."""

    x: np.ndarray  # (pieces, steps, channels)
    rows: np.ndarray
    first: int
    series_length: int
    # For each of those values: its piece, step and channel, and the number of its gap.
    places: tuple[np.ndarray, np.ndarray, np.ndarray]
    gaps: np.ndarray

    def same_stretch_of(self, others: Collection) -> np.ndarray:
        """Return (others, steps, channels), as if the others were as long as these series."""
        n_steps, pace = self.x.shape[1], others.lengths / self.series_length
        firsts = (self.first * pace).astype(np.int64)
        lengths = np.clip(np.rint(n_steps * pace).astype(np.int64), 1, others.lengths - firsts)
        stretches = Collection(others.values, others.starts + firsts, lengths)
        return resampled(stretches, n_steps).values.reshape(len(others), n_steps, -1)


def _counted_off(sizes: np.ndarray) -> np.ndarray:
    """Return 0, 1, ... up to each size in turn."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def _stretches(gaps: Gaps, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first step and the width of each gap's piece, which has it near the middle.

    Widths are powers of two and pieces overlap by half, so that gaps share them.
    """
    doublings = np.ceil(np.log2(np.maximum(_STEPS_PER_GAP_STEP * gaps.sizes / _SHORTEST_PIECE, 1)))
    widths = _SHORTEST_PIECE << doublings.astype(np.int64)
    firsts = (gaps.firsts + gaps.sizes // 2 - widths // 4) // (widths // 2) * (widths // 2)
    widths = np.where(lengths <= 2 * widths, lengths, widths)
    return np.clip(firsts, 0, lengths - widths), widths


def map_by_length(
    function: Callable[[Collection], None], series: Collection, n_donors: int, n_jobs: int | None
) -> None:
    """Call a function on chunks of equally long series, which it fills whole."""
    series = series.take(series.by_length())
    cells = _CELLS_PER_VALUE * (series.lengths * series.n_channels * _FEW_DONORS_READ + n_donors)
    groups = np.split(np.arange(len(series)), np.flatnonzero(np.diff(series.lengths)) + 1)
    parts = [group[part] for group in groups for part in chunks(cells[group], _CHUNK_SCALE, 1)]
    run(function, [series.take(part) for part in parts], n_jobs, cells.sum(), _CHUNK_SCALE)


def map_pieces(
    function: Callable[[Pieces], Result],
    series: Collection,
    gaps: Gaps,
    n_donors: int,
    n_jobs: int | None,
    report: Callable[[float], Any],
) -> list[Result]:
    """Call a function on chunks of pieces, which hold each of the gaps once.

    `report` is told each further share of the work that is done.
    """
    if len(gaps.rows) == 0:
        report(1)
        return []
    lengths = series.lengths[gaps.rows]
    keys = np.array([lengths, *_stretches(gaps, lengths), gaps.rows])
    order = np.lexsort(keys[::-1])
    is_new = np.diff(keys[:, order], prepend=-1) != 0
    heads = np.flatnonzero(is_new.any(axis=0))  # the first gap of each piece
    bounds, keys = np.append(heads, len(order)), keys[:, order[heads]]
    donors_read = min(n_donors, _MOST_DONORS_READ) + 8
    cells = _CELLS_PER_VALUE * (keys[2] * series.n_channels * donors_read + n_donors)
    groups = np.split(np.arange(len(heads)), np.flatnonzero(is_new[:3, heads].any(axis=0))[1:])
    tasks = [group[part] for group in groups for part in chunks(cells[group], _CHUNK_SCALE, 1)]

    total = cells.sum()

    def call(task: np.ndarray) -> Result:
        (length, first, width), rows = keys[:3, task[0]].tolist(), keys[3, task]
        x = series.values[series.starts[rows, None] + first + np.arange(width)]
        # A channel with no value here is filled in a longer piece. Any line can stand in for it.
        for piece, channel in np.argwhere(np.isnan(x).all(axis=1)):
            line = interpolated(Collection.of([series[rows[piece]]])).values
            x[piece, :, channel] = line[first : first + width, channel]
        own = order[bounds[task[0]] : bounds[task[-1] + 1]]
        each = np.repeat(own, gaps.sizes[own])
        steps = gaps.firsts[each] + _counted_off(gaps.sizes[own]) - first
        places = np.searchsorted(rows, gaps.rows[each]), steps, gaps.channels[each]
        result = function(Pieces(x, rows, first, length, places, each))
        report(cells[task].sum() / total)
        return result

    return run(call, tasks, n_jobs, total, _CHUNK_SCALE)
