"""Medians, and their kin for other powers, of points and of aligned series."""

import numpy as np

from .._kernels import medians as kernels
from .averaging import Cluster
from .collection import Collection
from .metric import Metric
from .parallel import chunks
from .paths import find_paths


def power_centers(
    points: np.ndarray,
    weights: np.ndarray,
    sizes: np.ndarray,
    p: float,
    start: np.ndarray,
) -> np.ndarray:
    """Minimise the weighted p-th powers of distances in each run of `sizes` points.

    The points of a run, and their weights, may be left in another order.
    """
    centers, bounds, n_channels = start.copy(), np.append(0, np.cumsum(sizes)), start.shape[1]
    if p == 1 and n_channels == 1:
        kernels.weighted_medians(points.ravel(), weights, bounds, centers.ravel())
    else:
        kernels.power_centers(points, weights, bounds, p, centers, np.empty((2, n_channels)))
    return centers


def aligned_points(cluster: Cluster, metric: Metric) -> tuple[np.ndarray, ...]:
    """Return the observed points, ordered by the centre's step that each is aligned to.

    Also return each point's member, the points a step, and the members' costs.
    """
    members, center = cluster.members, Collection.of([cluster.center])
    observed, order = (
        members.unfilled().values,
        np.argsort(members.lengths, stable=True),
    )
    step_type = np.min_scalar_type(len(cluster.center))  # small keys sort in linear time
    costs, pieces = np.empty(len(members)), []
    for part in chunks(cluster.cells(metric)[order]):
        rows = order[part]
        paths = find_paths(center.take(np.zeros_like(rows)), members.take(rows), metric)
        costs[rows] = paths.costs
        owners = np.repeat(rows, paths.sizes)
        points = observed.take(members.starts[owners] + paths.series_steps, axis=0)
        piece = points, owners.astype(np.int32), paths.center_steps.astype(step_type)
        if members.observed is not None:
            piece = tuple(array[~np.isnan(points).any(axis=1)] for array in piece)
        pieces.append(piece)
    points, owners, steps = map(np.concatenate, zip(*pieces, strict=True))
    by_step = np.argsort(steps, stable=True)
    sizes = np.bincount(steps, minlength=len(cluster.center))
    return points.take(by_step, axis=0), owners[by_step], sizes, costs
