"""Cutting work into chunks and running them on joblib's threads.

Chunks depend on the data alone, never on `n_jobs`, so sums over them do not either.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from .._kernels.vector import LANES
from .threads import count_threads, interruptibly, team

Task = TypeVar("Task")
Result = TypeVar("Result")

# A few milliseconds: long against a call's overhead, short against Ctrl-C.
CHUNK_CELLS = 2**24
# What loading a pair costs, however short it is.
PAIR_CELLS = 256
# A call of more cells would keep Ctrl-C waiting.
LONG_CALL_CELLS = 2**29


def chunks(cells: np.ndarray, size: float = CHUNK_CELLS, multiple: int = LANES) -> list[slice]:
    """Cut items, given the cells of each, into runs: by default, of whole vectors."""
    n = len(cells)
    total = float(cells.sum()) + n * PAIR_CELLS
    if total <= size:
        return [slice(0, n)]
    marks = np.linspace(0, total, min(int(total / size), n) + 2)[1:-1]
    cuts = np.searchsorted(np.cumsum(cells + PAIR_CELLS), marks) // multiple * multiple
    bounds = np.unique([0, *cuts, n]).tolist()
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def run(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    n_jobs: int | None,
    cells: Any,
    size: float = CHUNK_CELLS,
) -> list[Result]:
    """Map a function over tasks that add up to `cells`, in threads if that pays.

    `size` is the cells that they were cut to.
    """
    if len(tasks) > 1 and cells >= CHUNK_CELLS and (n_threads := count_threads(n_jobs)) > 1:
        with team() as threads:
            return threads.map(function, tasks, n_threads)
    if cells > len(tasks) * size + LONG_CALL_CELLS:  # some could not be cut
        return interruptibly(function, tasks)
    return [function(task) for task in tasks]


def in_length_order(order: np.ndarray | slice, parts: list[slice]) -> list[np.ndarray | slice]:
    """Return the rows of chunks that were cut in the order of `Collection.by_length`."""
    return [part if isinstance(order, slice) else order[part] for part in parts]
