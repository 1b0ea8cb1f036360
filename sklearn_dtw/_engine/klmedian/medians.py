"""Medians, and their kin for other powers, of points and of aligned series."""

from collections.abc import Callable, Sequence

import numpy as np

from ..._kernels.klmedian import medians as kernels
from ..clusters import Cluster, split_clusters
from ..collection import Collection, frozen, starts_of
from ..metric import Metric
from ..parallel import chunks, map_chunks, run
from ..paths import Paths, find_paths

# Turns a cluster's weights and costs into the weights of its members' points.
Reweigh = Callable[[np.ndarray, np.ndarray], np.ndarray]
# Speed and memory only: this many chunks, about a million aligned points, are held at once.
_GROUP_SCALE = 8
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


def _aligned(part: Cluster, metric: Metric) -> tuple[Paths, np.ndarray]:
    """Return the members' paths, and the number of points at each step of the centre."""
    center = Collection.of([part.center]).take(np.zeros(len(part.members), np.int64))
    paths = find_paths(center, part.members, metric, guesses=part.guesses)
    return paths, np.bincount(paths.center_steps, minlength=len(part.center))


def _places(counts: list[np.ndarray], first: int) -> np.ndarray:
    """Return where each part's points go for each step, if stored by step and then part."""
    by_step = np.column_stack(counts)
    return first + starts_of(by_step.ravel()).reshape(by_step.shape).T.copy()


def _reweighed(parts: list[Cluster], paths: list[Paths], reweigh: Reweigh) -> list[np.ndarray]:
    """Reweigh one cluster's members together, and return the weights part by part."""
    weights = np.concatenate([part.weights for part in parts])
    costs = np.concatenate([path.costs for path in paths])
    ends = np.cumsum([len(part.members) for part in parts])
    return np.split(reweigh(weights, costs), ends[:-1])


def _aligned_points(
    clusters: Sequence[Cluster], metric: Metric, reweigh: Reweigh, n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the points aligned to each step of each centre, their weights and numbers."""
    owned, parts, cells = split_clusters(clusters, metric)
    aligned = run(lambda part: _aligned(part, metric), parts, n_jobs, cells)
    paths, counts = map(list, zip(*aligned, strict=True))
    cursors, member_weights, sizes, n_points = [], [], [], 0
    for own in owned:
        cursors += list(_places(counts[own], n_points))
        member_weights += _reweighed(parts[own], paths[own], reweigh)
        sizes.append(np.sum(counts[own], axis=0))
        n_points += sizes[-1].sum()
    points, weights = np.empty((n_points, parts[0].members.n_channels)), np.empty(n_points)

    def deal(number: int) -> None:
        members = parts[number].members.unfilled()
        kernels.deal_points(
            frozen(members.values), members.starts, member_weights[number], *paths[number][:3],
            cursors[number], points, weights,
        )  # fmt: skip

    run(deal, range(len(parts)), n_jobs, _CELLS_PER_POINT * n_points)
    return points, weights, np.concatenate(sizes)


def _move_group(
    clusters: Sequence[Cluster], metric: Metric, reweigh: Reweigh, n_jobs: int | None
) -> list[np.ndarray]:
    points, weights, sizes = _aligned_points(clusters, metric, reweigh, n_jobs)
    centers = Collection.of([cluster.center for cluster in clusters])
    bounds, work = np.append(0, np.cumsum(sizes)), _CELLS_PER_POINT * sizes

    def solve(steps: slice) -> np.ndarray:
        own, start = slice(bounds[steps.start], bounds[steps.stop]), centers.values[steps]
        return power_centers(points[own], weights[own], sizes[steps], metric.p, start)

    moved = np.concatenate(map_chunks(solve, work, n_jobs, multiple=1))
    return list(Collection.end_to_end(moved, centers.lengths))


def median_step(
    clusters: Sequence[Cluster], metric: Metric, reweigh: Reweigh, n_jobs: int | None
) -> list[np.ndarray]:
    """Move each centre's steps to the `power_centers` of the points aligned to them."""
    # All aligned points are held at once, so large clusters take turns.
    n_points = np.array([cluster.members.lengths.sum() for cluster in clusters])
    groups = chunks(n_points * _CELLS_PER_POINT, _GROUP_SCALE, multiple=1)
    return [
        center
        for group in groups
        for center in _move_group(clusters[group], metric, reweigh, n_jobs)
    ]
