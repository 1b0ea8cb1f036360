"""Simplification (Proposition 37): the best series of a few points, run by run."""

import numpy as np

from ..._kernels.klmedian.simplification import MEAN, MEDIAN, VERTEX, split_into_runs
from ..collection import Collection, frozen, starts_of
from ..limits import check_simplification
from ..parallel import map_chunks
from .medians import power_centers


def _kind(p: float, n_channels: int) -> int:
    return MEAN if p == 2 else MEDIAN if p == 1 and n_channels == 1 else VERTEX


def is_cubic(p: float, n_channels: int) -> bool:
    """Tell whether each run needs a search for its best point."""
    return _kind(p, n_channels) == VERTEX


def _shorten(series: Collection, length: int, p: float) -> np.ndarray:
    """Return `length` points for each of some longer series, end to end."""
    series = series.compact()  # the runs must tile the buffer, which may be reordered
    values, kind = series.values, _kind(p, series.n_channels)
    sizes, vertices = np.empty((2, len(series), length), np.int64)
    split_into_runs(frozen(values), series.starts, series.lengths, kind, p, sizes, vertices)
    sizes = sizes.ravel()
    if kind == MEAN:
        return np.add.reduceat(values, starts_of(sizes)) / sizes[:, None]
    picked = values[(series.starts[:, None] + vertices).ravel()]
    if kind == MEDIAN:
        return picked
    return power_centers(values, np.ones(len(values)), sizes, p, picked)


def check_simplifiable(series: Collection, length: int, p: float) -> None:
    longest = int(series.lengths.max())
    if longest > length:
        check_simplification(longest, length, is_cubic(p, series.n_channels))


def simplify_all(series: Collection, length: int, p: float, n_jobs: int | None) -> Collection:
    check_simplifiable(series, length, p)
    simple = Collection(series.values, series.starts, np.minimum(series.lengths, length)).compact()
    rows = np.flatnonzero(series.lengths > length)
    lengths = series.lengths[rows]
    work = lengths**2 * (length / 2 + 8 + is_cubic(p, series.n_channels) * lengths / 2)

    def shorten(part: slice) -> None:
        steps = simple.take(rows[part]).steps()
        simple.values[steps] = _shorten(series.take(rows[part]), length, p)

    if len(rows):
        map_chunks(shorten, work, n_jobs, multiple=1)
    return simple
