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


def check_verbose(estimator: Any) -> bool:
    verbose = estimator.verbose
    return verbose if isinstance(verbose, bool) else check_count("verbose", verbose, 0) > 0


def _bar(estimator: Any, **options: Any) -> Any:
    from tqdm.auto import tqdm  # slow to import, and rarely needed

    return tqdm(desc=type(estimator).__name__, **options)


@contextmanager
def round_progress(estimator: Any) -> Iterator[Callable[[float], None]]:
    """Give a function that counts a round and shows its cost."""
    if not check_verbose(estimator):
        yield stay_silent
        return
    lock = threading.Lock()  # starts report from several threads
    with _bar(estimator, unit=" rounds") as bar:

        def report(cost: float) -> None:
            with lock:
                bar.set_postfix(cost=f"{cost:.6g}", refresh=False)
                bar.update()

        yield report


def row_progress(estimator: Any, n_rows: int) -> Iterator[np.ndarray]:
    """Yield all rows: at once or, with a bar, in parts."""
    rows = np.arange(n_rows)
    if not check_verbose(estimator):
        yield rows
        return
    with _bar(estimator, total=n_rows, unit=" series") as bar:
        for part in np.array_split(rows, min(n_rows // _FEWEST_ROWS + 1, _ROW_UPDATES)):
            yield part
            bar.update(len(part))
