"""What every step of a fit needs beside its data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._engine.metric import Metric
from .._engine.parallel import side_by_side

Result = TypeVar("Result")


def stay_silent(cost: float) -> None:
    pass


class Effort(NamedTuple):
    """How hard to search, and when to stop improving one start."""

    n_starts: int  # starts that each fit compares after a round or two
    max_iter: int
    tol: float
    n_fits: int = 1  # finished fits, of which the best is kept

    def brief(self) -> Effort:
        """Return an effort that is just enough to tell a good start from a poor one."""
        return self._replace(n_starts=1, max_iter=min(self.max_iter, 2), n_fits=1)


@dataclass(frozen=True)
class Job:
    metric: Metric
    rng: np.random.Generator
    n_jobs: int | None = None
    report: Callable[[float], None] = stay_silent  # told the inertia after each round

    def with_penalty(self, penalty: float) -> Job:
        return replace(self, metric=self.metric.with_penalty(penalty))

    def split(self, count: int) -> list[Job]:
        """Return single-threaded jobs with random streams of their own."""
        return [replace(self, rng=rng, n_jobs=1) for rng in self.rng.spawn(count)]

    def map(
        self, function: Callable[[Any, Job], Result], items: Sequence[Any], cells: float
    ) -> list[Result]:
        """Call a function, of about `cells` of work, on each item with a job of its own."""
        return side_by_side(
            lambda task, n_jobs: function(task[0], replace(task[1], n_jobs=n_jobs)),
            list(zip(items, self.split(len(items)), strict=True)),
            self.n_jobs,
            cells,
        )
