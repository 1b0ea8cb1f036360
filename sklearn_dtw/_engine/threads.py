"""A team of joblib's threads that stays on call between the short rounds of a fit.

A call to `joblib.Parallel` starts a pool, and then looks for results every 10 ms, which
is longer than many rounds take. So its threads are started once, and fed from a queue.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing.pool import ThreadPool
from queue import SimpleQueue
from typing import Any, TypeVar

from joblib import Parallel, delayed

Result = TypeVar("Result")


class Team:
    def __init__(self) -> None:
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self._n_helpers = 0
        self._helpers: Any = ()

    def _serve(self) -> None:
        for future, function, task in iter(self._inbox.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function(task))
                except BaseException as error:
                    future.set_exception(error)

    def map(
        self, function: Callable[[Any], Result], tasks: Sequence[Any], n_threads: int
    ) -> list[Result]:
        if not self._n_helpers:
            self._n_helpers = n_threads
            pool = Parallel(n_threads, backend="threading", return_as="generator", batch_size=1)
            self._helpers = pool(delayed(self._serve)() for _ in range(n_threads))
        futures: list[Future[Result]] = [Future() for _ in tasks]
        try:
            for future, task in zip(futures, tasks, strict=True):
                self._inbox.put((future, function, task))
            wait(futures, return_when=FIRST_EXCEPTION)
            return [future.result() for future in futures]
        finally:  # after an error or Ctrl-C, the rest is not started
            for future in futures:
                future.cancel()

    def dismiss(self) -> None:
        for _ in range(self._n_helpers):
            self._inbox.put(None)
        if self._n_helpers:
            time.sleep(0.0005)  # lets the threads end before joblib's first look
            list(self._helpers)


_current: ContextVar[Team | None] = ContextVar("team", default=None)


@contextmanager
def team() -> Iterator[Team]:
    """Share one team among all parallel work inside. Its threads start on first use."""
    if (outer := _current.get()) is not None:
        yield outer
        return
    own = Team()
    token = _current.set(own)
    try:
        yield own
    finally:
        _current.reset(token)
        own.dismiss()


def interruptibly(function: Callable[[], Result]) -> Result:
    """Run a long library call in a thread, so that Ctrl-C reaches the caller at once."""
    with ThreadPool(1) as pool:
        return pool.apply(function)
