"""What every step of a fit needs beside its data."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from .._engine.metric import Metric


def stay_silent(cost: float) -> None:
    pass


@dataclass(frozen=True)
class Job:
    metric: Metric
    rng: np.random.Generator
    n_jobs: int | None = None
    report: Callable[[float], None] = stay_silent  # told the cost after each round

    def split(self, count: int) -> list["Job"]:
        """Return single-threaded jobs, with streams of their own, to run side by side."""
        return [replace(self, rng=rng, n_jobs=1) for rng in self.rng.spawn(count)]

    def fresh(self) -> "Job":
        """Return a copy whose draws leave this job's stream where it is."""
        return replace(self, rng=deepcopy(self.rng))
