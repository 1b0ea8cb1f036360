"""Cutting work into chunks and running them on joblib's threads.

Chunks depend on the data alone, never on `n_jobs`, so sums over them do not either.
"""

from collections.abc import Callable, Sequence
from itertools import count, pairwise
from multiprocessing.pool import ThreadPool
from threading import Event, Lock
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from .._kernels.vector import LANES

Task = TypeVar("Task")
Result = TypeVar("Result")

# A few milliseconds: long against a call's overhead, short against Ctrl-C.
CHUNK_CELLS = 2**24
# What loading a pair costs, however short it is.
PAIR_CELLS = 256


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
    cells: Any = np.inf,
) -> list[Result]:
    """Map a function over tasks that add up to `cells`, in threads if that pays."""
    if len(tasks) < 2 or cells < CHUNK_CELLS or effective_n_jobs(n_jobs) == 1:
        return [function(task) for task in tasks]
    n_threads = min(effective_n_jobs(n_jobs), len(tasks))
    results: list[Any] = [None] * len(tasks)
    tickets, stop, busy = count(), Event(), [Lock() for _ in range(n_threads)]

    def work(thread: int) -> None:
        with busy[thread]:
            try:
                while (number := next(tickets)) < len(tasks) and not stop.is_set():
                    results[number] = function(tasks[number])
            except BaseException:
                stop.set()
                raise

    # joblib looks for results every 10 ms, which is longer than many rounds take.
    # So the caller works as well, and waits for its helpers itself.
    pool = Parallel(n_threads, backend="threading", return_as="generator", batch_size=1)
    helpers = pool(map(delayed(work), range(1, n_threads)))
    try:
        work(0)
    finally:
        for lock in busy:
            lock.acquire()
            lock.release()
        list(helpers)  # raises a helper's error
    return results


def interruptibly(function: Callable[[], Result]) -> Result:
    """Run a long library call in a thread, so that Ctrl-C reaches the caller at once."""
    with ThreadPool(1) as pool:
        return pool.apply(function)
