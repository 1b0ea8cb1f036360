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
from threading import Thread
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

Result = TypeVar("Result")


def count_threads(n_jobs: int | None) -> int:
    """Return the threads that `n_jobs` asks for here, whichever backend is active."""
    if n_jobs is None:
        active, configured = get_active_backend()
        # Dask's backend defaults to the whole cluster, which says nothing of this machine.
        n_jobs = configured if configured and active.default_n_jobs == 1 else 1
    local, _ = get_active_backend(prefer="threads", require="sharedmem")
    return local.effective_n_jobs(n_jobs)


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

    def dismiss(self, patiently: bool) -> None:
        for _ in range(self._n_helpers):
            self._inbox.put(None)
        if self._n_helpers and patiently:
            time.sleep(0.0005)  # lets the threads end before joblib's first look
            list(self._helpers)
        elif self._n_helpers:
            Thread(target=list, args=[self._helpers], daemon=True).start()


_current: ContextVar[Team | None] = ContextVar("team", default=None)


@contextmanager
def team() -> Iterator[Team]:
    """Share one team among all parallel work inside. Its threads start on first use."""
    if (outer := _current.get()) is not None:
        yield outer
        return
    own, is_done = Team(), False
    token = _current.set(own)
    try:
        yield own
        is_done = True
    finally:
        _current.reset(token)
        own.dismiss(patiently=is_done)  # Ctrl-C does not wait for calls under way


def interruptibly(function: Callable[[Any], Result], tasks: Sequence[Any]) -> list[Result]:
    """Map long compiled calls in another thread, so that Ctrl-C reaches the caller at once.

    The call under way then runs to its end in the background, and no other is started.
    """
    with ThreadPool(1) as pool:
        return pool.map(function, tasks, chunksize=1)
