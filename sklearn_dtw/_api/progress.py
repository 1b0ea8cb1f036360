"""Progress bars, in terminals and notebooks."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._algorithms.job import stay_silent
from .._boundary.parameters import check_count

_ROW_UPDATES = 50
_FEWEST_ROWS = 64


def _is_on(verbose: Any) -> bool:
    return verbose if isinstance(verbose, bool) else check_count("verbose", verbose, 0) > 0


def check_verbose(estimator: Any) -> bool:
    return _is_on(estimator.verbose)


def _bar(name: str, **options: Any) -> Any:
    from tqdm.auto import tqdm  # slow to import, and rarely needed

    return tqdm(desc=name, **options)


@contextmanager
def counting(name: str, verbose: Any, total: int, unit: str) -> Iterator[Callable[[int], Any]]:
    """Give a function that is told how much more of a known total is done."""
    if not _is_on(verbose):
        yield stay_silent
        return
    with _bar(name, total=total, unit=f" {unit}", unit_scale=total >= 10_000) as bar:
        yield bar.update


@contextmanager
def round_progress(estimator: Any) -> Iterator[Callable[[float], None]]:
    """Give a function that counts a round and shows its cost."""
    if not check_verbose(estimator):
        yield stay_silent
        return
    lock = threading.Lock()  # starts report from several threads
    with _bar(type(estimator).__name__, unit=" rounds") as bar:

        def report(cost: float) -> None:
            with lock:
                bar.set_postfix(cost=f"{cost:.6g}", refresh=False)
                bar.update()

        yield report


@contextmanager
def share_progress(estimator: Any) -> Iterator[Callable[[float], None]]:
    """Give a function that any thread may tell a further share of the work that is done."""
    lock, done = threading.Lock(), 0.0
    with counting(type(estimator).__name__, estimator.verbose, 100, "percent") as count:

        def advance(share: float) -> None:
            nonlocal done
            with lock:
                count(round(100 * (done + share)) - round(100 * done))
                done += share

        yield advance


def row_progress(estimator: Any, n_rows: int) -> Iterator[np.ndarray]:
    """Yield all rows: at once or, with a bar, in parts."""
    rows = np.arange(n_rows)
    if not check_verbose(estimator):
        yield rows
        return
    with counting(type(estimator).__name__, True, n_rows, "series") as advance:
        for part in np.array_split(rows, min(n_rows // _FEWEST_ROWS + 1, _ROW_UPDATES)):
            yield part
            advance(len(part))
