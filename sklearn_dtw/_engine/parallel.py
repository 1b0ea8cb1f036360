"""Cutting work into chunks, and deciding when threads pay.

Work is counted in table cells. Chunks depend on the data alone, never on `n_jobs`, so
sums over them do not either. The constants here change speed only.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from .._kernels.vector import LANES
from .threads import all_in_threads, count_threads, interruptibly

Task = TypeVar("Task")
Result = TypeVar("Result")

# A few milliseconds: long against a call's overhead, short against Ctrl-C.
CHUNK_CELLS = 2**24
# What loading a pair costs, however short it is.
PAIR_CELLS = 256
# A call of more cells would keep Ctrl-C waiting.
LONG_CALL_CELLS = 2**29
# A job of more chunks than this keeps all threads busy on its own.
_CHUNKS_FOR_ALL_THREADS = 64
# With this many jobs for each thread, the threads end at about the same time.
_JOBS_A_THREAD = 4
_LARGE_SCALE = 32


def _even(count: int) -> int:
    """Round a few chunks up to a power of two, which threads can share without a rest."""
    return count if count > _CHUNKS_FOR_ALL_THREADS else 1 << (count - 1).bit_length()


def chunks(cells: np.ndarray, scale: float = 1, multiple: int = LANES) -> list[slice]:
    """Cut items, given the cells of each, into runs of `scale` times the usual work.

    Every run but the last has a `multiple` of items: by default, whole vectors.
    """
    n, size = len(cells), scale * CHUNK_CELLS
    total = float(cells.sum()) + n * PAIR_CELLS
    if total <= size or n <= multiple:
        return [slice(0, n)]
    count = _even(min(int(total / size), n) + 1)
    cuts = (cells + PAIR_CELLS).cumsum().searchsorted(np.arange(1, count) * (total / count))
    bounds = sorted({0, *(cuts // multiple * multiple).tolist(), n})
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def in_chunks(cells: float) -> float:
    """Return some work as a number of chunks."""
    return cells / CHUNK_CELLS


def is_small(cells: float, scale: float = 1) -> bool:
    """Tell whether some work is less than `scale` chunks."""
    return in_chunks(cells) < scale


def run(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    n_jobs: int | None,
    cells: Any,
    scale: float = 1,
) -> list[Result]:
    """Map a function over tasks that add up to `cells`, in threads if that pays.

    `scale` is the one that the tasks were cut to.
    """
    if len(tasks) > 1 and not is_small(cells) and (n_threads := count_threads(n_jobs)) > 1:
        return all_in_threads(function, tasks, min(n_threads, len(tasks)))
    if cells > len(tasks) * scale * CHUNK_CELLS + LONG_CALL_CELLS:  # some could not be cut
        return [interruptibly(function, task) for task in tasks]
    return [function(task) for task in tasks]


def map_chunks(
    function: Callable[[slice], Result],
    cells: np.ndarray,
    n_jobs: int | None,
    scale: float = 1,
    multiple: int = LANES,
) -> list[Result]:
    """Cut items into `chunks`, and `run` a function on the slice of each."""
    parts = chunks(cells, scale, multiple)
    if len(parts) > 1 and multiple * cells.max() < LONG_CALL_CELLS:
        scale = np.inf  # whole vectors may make chunks larger than asked, but none is too long
    return run(function, parts, n_jobs, cells.sum(), scale)


def map_large_chunks(
    function: Callable[[slice], Result], cells: np.ndarray, n_jobs: int | None
) -> list[Result]:
    """`map_chunks` for a function with much work that does not grow with its chunk."""
    return map_chunks(function, cells, n_jobs, _LARGE_SCALE)


def side_by_side(
    function: Callable[[Task, int | None], Result],
    tasks: Sequence[Task],
    n_jobs: int | None,
    cells: float,
) -> list[Result]:
    """Run jobs whose steps have about `cells` each, and tell each job its own `n_jobs`.

    Small or many jobs get a thread each. A few large ones take turns, and use all threads.
    """
    is_large = not is_small(cells, _CHUNKS_FOR_ALL_THREADS)
    if len(tasks) == 1 or (is_large and len(tasks) < _JOBS_A_THREAD * count_threads(n_jobs)):
        return [function(task, n_jobs) for task in tasks]
    return run(lambda task: function(task, 1), tasks, n_jobs, len(tasks) * cells, np.inf)


def in_length_order(order: np.ndarray | slice, parts: list[slice]) -> list[np.ndarray | slice]:
    """Return the rows of chunks that were cut in the order of `Collection.by_length`."""
    return [part if isinstance(order, slice) else order[part] for part in parts]
