"""A clusterer's checked parameters, in the form that the shared `fit` needs."""

from collections.abc import Callable
from typing import NamedTuple

from .._algorithms.coresets.summaries import Recipe
from .._algorithms.gaps.fit import Fit
from .._algorithms.job import Job
from .._algorithms.weighted import Weighted


class Plan(NamedTuple):
    n_clusters: int
    fitter: Callable[[Weighted, Job], Fit]  # settles the settings that depend on the data
    # For a Dask array: the coreset to start from, and the most MM passes after it.
    recipe: Recipe
    n_passes: int
    tol: float
