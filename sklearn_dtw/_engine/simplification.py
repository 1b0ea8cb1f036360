"""Simplification (Proposition 37): the best series of a few points, run by run."""

import numpy as np

from .._kernels.simplification import MEAN, MEDIAN, VERTEX, split_into_runs
from .collection import Collection, frozen, starts_of
from .limits import check_simplification
from .medians import power_centers
from .parallel import chunks, run

_UNSORTED = np.empty(0, np.int64)


def _kind(p: float, n_channels: int) -> int:
    return MEAN if p == 2 else MEDIAN if p == 1 and n_channels == 1 else VERTEX


def is_cubic(p: float, n_channels: int) -> bool:
    """Tell whether each run needs a search for its best point."""
    return _kind(p, n_channels) == VERTEX


def simplify_one(x: np.ndarray, length: int, p: float) -> np.ndarray:
    if len(x) <= length:
        return x.copy()
    kind = _kind(p, x.shape[1])
    order = np.argsort(x[:, 0], stable=True) if kind == MEDIAN else _UNSORTED
    sizes, vertices = np.empty((2, length), np.int64)
    split_into_runs(frozen(x), kind, p, order, sizes, vertices)
    if kind == MEAN:
        return np.add.reduceat(x, starts_of(sizes)) / sizes[:, None]
    if kind == MEDIAN:
        return x[vertices]
    return power_centers(x.copy(), np.ones(len(x)), sizes, p, x[vertices])


def check_simplifiable(series: Collection, length: int, p: float) -> None:
    longest = int(series.lengths.max())
    if longest > length:
        check_simplification(longest, length, is_cubic(p, series.n_channels))


def simplify_all(series: Collection, length: int, p: float, n_jobs: int | None) -> Collection:
    check_simplifiable(series, length, p)

    def simplify_part(rows: slice) -> list[np.ndarray]:
        return [simplify_one(x, length, p) for x in series.take(rows)]

    work = series.lengths**2 * (length / 2 + 8)
    parts = run(simplify_part, chunks(work), n_jobs, work.sum())
    return Collection.of([x for part in parts for x in part])
