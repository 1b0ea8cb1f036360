"""Running calls in threads, so that Ctrl-C reaches the caller at once.

The standard library's executor needs no POSIX semaphores, which some hosts lack. Each job
starts its own, so no thread outlives its work, and a forked child inherits none.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Thread
from typing import Any, TypeVar

from joblib.parallel import get_active_backend

Result = TypeVar("Result")

# Windows delivers Ctrl-C only between waits, so no wait is longer than this.
_WAIT_SECONDS = 0.1
# Tasks that are queued for each thread. This bounds the results that wait to be taken.
_TASKS_AHEAD = 16


def count_threads(n_jobs: int | None) -> int:
    """Return the threads that `n_jobs` asks for here, whichever backend is active."""
    if n_jobs == 1:
        return 1
    if n_jobs is None:
        active, configured = get_active_backend()
        # Dask's backend defaults to the whole cluster, which says nothing of this machine.
        n_jobs = configured if configured and active.default_n_jobs == 1 else 1
    local, _ = get_active_backend(prefer="threads", require="sharedmem")
    return local.effective_n_jobs(n_jobs)


def _result(future: Future[Result]) -> Result:
    while not future.done():
        wait([future], timeout=_WAIT_SECONDS)
    return future.result()


def in_threads(
    function: Callable[[Any], Result], tasks: Iterable[Any], n_threads: int
) -> Iterator[Result]:
    """Yield the function's result for each task, in order."""
    executor = ThreadPoolExecutor(n_threads)
    pending: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pending.append(executor.submit(function, task))
            if len(pending) > _TASKS_AHEAD * n_threads:
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())
    finally:  # after an error or Ctrl-C, the rest is not started
        executor.shutdown(wait=False, cancel_futures=True)


def all_in_threads(
    function: Callable[[Any], Result], tasks: Sequence[Any], n_threads: int
) -> list[Result]:
    """Return the function's results for short tasks.

    Each thread takes one task after another, since waking the caller for each would take long.
    """
    results: list[Any] = [None] * len(tasks)
    waiting = deque(enumerate(tasks))

    def work(_: int) -> None:
        try:
            while task := _next_of(waiting):
                results[task[0]] = function(task[1])
        finally:
            waiting.clear()

    try:
        list(in_threads(work, range(n_threads), n_threads))
    finally:  # after an error or Ctrl-C, the rest is not started
        waiting.clear()
    return results


def _next_of(waiting: deque[tuple[int, Any]]) -> tuple[int, Any] | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def interruptibly(function: Callable[..., Result], *arguments: Any) -> Result:
    """Make one long compiled call, which Ctrl-C abandons to run on in the background.

    Its thread is a daemon, because Python would wait for an executor's before it exits.
    """
    future: Future[Result] = Future()

    def call() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    Thread(target=call, daemon=True).start()
    return _result(future)
