"""A clusterer's checked parameters, in the form that the shared `fit` needs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._algorithms.job import Job
from .._algorithms.lloyd import Clustering
from .._algorithms.summaries import Recipe
from .._algorithms.weighted import Weighted


class Algorithm(NamedTuple):
    fit: Callable[[Weighted], Clustering]
    resume: Callable[[Weighted, list[np.ndarray]], Clustering]  # from given centres


class Plan(NamedTuple):
    n_clusters: int
    algorithm: Callable[[Weighted, Job], Algorithm]  # settles what depends on the data
    # For a Dask array: the coreset to start from, and the most MM passes after it.
    recipe: Recipe
    n_passes: int
    tol: float
