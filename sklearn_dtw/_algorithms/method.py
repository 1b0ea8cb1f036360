"""What a clustering algorithm offers to the code that handles gaps, weights and Dask."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from .._engine.metric import Metric
from .job import Effort, Job
from .lloyd import Clustering
from .weighted import Weighted


@dataclass(frozen=True)
class Method(ABC):
    """A clustering algorithm with its checked parameters. None leaves a choice to the data."""

    squared: ClassVar[bool]  # whether the inertia sums squared distances, or distances
    centers_are_members: ClassVar[bool] = False

    n_clusters: int
    center_length: int | None
    penalty: float | None
    effort: Effort

    @abstractmethod
    def check(self, data: Weighted, metric: Metric) -> None:
        """Refuse data that cannot be fitted, before any long work."""

    @abstractmethod
    def fit(self, data: Weighted, job: Job) -> Clustering:
        """Cluster distinct series that have no open gaps."""
