"""Medians, and their kin for other powers, of points and of aligned series."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from .._kernels import medians as kernels
from .averaging import Cluster, split_clusters
from .collection import Collection, frozen, starts_of
from .metric import Metric
from .parallel import chunks, run
from .paths import Paths, find_paths

# Turns a cluster's weights and costs into the weights of its members' points.
Reweigh = Callable[[np.ndarray, np.ndarray], np.ndarray]
_MAX_POINTS = 2**20
# What finding a median costs for each point, in table cells.
_CELLS_PER_POINT = 128


def power_centers(
    points: np.ndarray, weights: np.ndarray, sizes: np.ndarray, p: float, start: np.ndarray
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


def _move_group(
    clusters: Sequence[Cluster], metric: Metric, reweigh: Reweigh, n_jobs: int | None
) -> list[np.ndarray]:
    owners, parts, cells = split_clusters(clusters, metric)

    def align(part: Cluster) -> tuple[Paths, np.ndarray]:
        center = Collection.of([part.center]).take(np.zeros(len(part.members), np.int64))
        paths = find_paths(center, part.members, metric)
        return paths, np.bincount(paths.center_steps, minlength=len(part.center))

    paths, counts = zip(*run(align, parts, n_jobs, cells), strict=True)
    # Points are stored by cluster, then by the centre's step, then by part.
    cursors, weights, step_sizes, n_points = [], [], [], 0
    for _, group in groupby(range(len(parts)), owners.__getitem__):
        own = list(group)
        table = np.array([counts[number] for number in own])
        cursors += list(n_points + starts_of(table.T.ravel()).reshape(table.T.shape).T.copy())
        step_sizes.append(table.sum(axis=0))
        n_points += table.sum()
        weights += np.split(
            reweigh(
                np.concatenate([parts[number].weights for number in own]),
                np.concatenate([paths[number].costs for number in own]),
            ),
            np.cumsum([len(parts[number].members) for number in own[:-1]], dtype=int),
        )
    centers = Collection.of([cluster.center for cluster in clusters])
    points, point_weights = np.empty((n_points, centers.n_channels)), np.empty(n_points)

    def deal(number: int) -> None:
        members = parts[number].members.unfilled()
        kernels.deal_points(
            frozen(members.values), members.starts, weights[number], *paths[number][:3],
            cursors[number], points, point_weights,
        )  # fmt: skip

    run(deal, range(len(parts)), n_jobs, _CELLS_PER_POINT * n_points)
    sizes = np.concatenate(step_sizes)
    bounds = np.append(0, np.cumsum(sizes))

    def solve(steps: slice) -> np.ndarray:
        own = slice(bounds[steps.start], bounds[steps.stop])
        start = centers.values[steps]
        return power_centers(points[own], point_weights[own], sizes[steps], metric.p, start)

    work = _CELLS_PER_POINT * sizes
    moved = np.concatenate(run(solve, chunks(work, multiple=1), n_jobs, work.sum()))
    return list(Collection.end_to_end(moved, centers.lengths))


def median_step(
    clusters: Sequence[Cluster], metric: Metric, reweigh: Reweigh, n_jobs: int | None
) -> list[np.ndarray]:
    """Move each centre's steps to the `power_centers` of the points aligned to them."""
    # All aligned points are held at once, so large clusters take turns.
    n_points = np.array([cluster.members.lengths.sum() for cluster in clusters])
    groups = chunks(n_points, _MAX_POINTS, multiple=1)
    return [
        center
        for group in groups
        for center in _move_group(clusters[group], metric, reweigh, n_jobs)
    ]
