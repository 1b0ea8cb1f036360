"""What every step of a fit needs beside its data."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from .._engine.metric import Metric
from .._engine.parallel import side_by_side

Result = TypeVar("Result")


def stay_silent(cost: float) -> None:
    pass


class Effort(NamedTuple):
    """How many starts to compare, and when to stop improving one."""

    n_init: int
    max_iter: int
    tol: float

    def rough(self) -> "Effort":
        return self._replace(n_init=1, max_iter=min(self.max_iter, 2))


@dataclass(frozen=True)
class Job:
    metric: Metric
    rng: np.random.Generator
    n_jobs: int | None = None
    report: Callable[[float], None] = stay_silent  # told the cost after each round
    number: int = 0  # which of several starts this is

    def split(self, count: int) -> list["Job"]:
        """Return single-threaded jobs, with streams of their own, to run side by side."""
        return [
            replace(self, rng=rng, n_jobs=1, number=number)
            for number, rng in enumerate(self.rng.spawn(count))
        ]

    def try_starts(
        self, start: Callable[["Job"], Result], count: int, cells: float
    ) -> list[Result]:
        """Run `count` starts of about `cells` each, on streams of their own."""
        jobs = self.split(count)
        return side_by_side(
            lambda job, n_jobs: start(replace(job, n_jobs=n_jobs)), jobs, self.n_jobs, cells
        )

    def fresh(self) -> "Job":
        """Return a copy whose draws leave this job's stream where it is."""
        return replace(self, rng=deepcopy(self.rng))
