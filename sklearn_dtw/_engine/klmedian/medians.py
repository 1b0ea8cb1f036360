"""Medians, and their kin for other powers, of points and of aligned series."""

from collections.abc import Callable

import numpy as np

from ..._kernels.klmedian import medians as kernels
from ..aligned_sums import Assigned
from ..collection import Collection, frozen, starts_of
from ..metric import Metric
from ..ordering import label_order
from ..parallel import chunks, map_chunks, run
from ..paths import Paths, find_paths, path_cells

# Turns whole clusters' members and their costs into the weights of their points.
Reweigh = Callable[[Assigned, np.ndarray], np.ndarray]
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


def _aligned_points(
    centers: Collection, members: Assigned, metric: Metric, reweigh: Reweigh, n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the points aligned to each step of each centre, their weights and numbers."""
    cells = path_cells(centers.lengths[members.labels], members.series, metric)
    parts = chunks(cells)

    def align(part: slice) -> tuple[Paths, np.ndarray]:
        """Return paths through the centres' buffer, and the number of points at each step."""
        own = centers.take(members.labels[part])
        paths = find_paths(own, members.series.take(part), metric, guesses=members.guesses[part])
        paths.center_steps[:] += own.starts.repeat(paths.sizes)
        return paths, np.bincount(paths.center_steps, minlength=len(centers.values))

    paths, counts = zip(*run(align, parts, n_jobs, cells.sum()), strict=True)
    member_weights = reweigh(members, np.concatenate([one.costs for one in paths]))
    # Points are stored by step and then by part, so that each part has places of its own.
    by_step = np.column_stack(counts)
    cursors, n_points = starts_of(by_step.ravel()).reshape(by_step.shape).T.copy(), by_step.sum()
    points, weights = np.empty((n_points, centers.n_channels)), np.empty(n_points)

    def deal(number: int) -> None:
        own = members.series.take(parts[number]).unfilled()
        kernels.deal_points(
            frozen(own.values), own.starts, member_weights[parts[number]], *paths[number][:3],
            cursors[number], points, weights,
        )  # fmt: skip

    run(deal, range(len(parts)), n_jobs, _CELLS_PER_POINT * n_points)
    return points, weights, by_step.sum(axis=1)


def _moved(
    centers: Collection, members: Assigned, metric: Metric, reweigh: Reweigh, n_jobs: int | None
) -> Collection:
    if len(members.labels) == 0:
        return centers
    points, weights, sizes = _aligned_points(centers, members, metric, reweigh, n_jobs)
    bounds, work = np.append(0, np.cumsum(sizes)), _CELLS_PER_POINT * sizes

    def solve(steps: slice) -> np.ndarray:
        own, start = slice(bounds[steps.start], bounds[steps.stop]), centers.values[steps]
        return power_centers(points[own], weights[own], sizes[steps], metric.p, start)

    moved = np.concatenate(map_chunks(solve, work, n_jobs, multiple=1))
    return Collection.end_to_end(moved, centers.lengths)


def median_step(
    centers: list[np.ndarray],
    members: Assigned,
    metric: Metric,
    reweigh: Reweigh,
    n_jobs: int | None,
) -> list[np.ndarray]:
    """Move each centre's steps to the `power_centers` of the points aligned to them."""
    members, moved = members.take(label_order(members.labels, members.series)), []
    n_points = np.bincount(members.labels, members.series.lengths, len(centers))
    # All aligned points are held at once, so large clusters take turns.
    for group in chunks(n_points * _CELLS_PER_POINT, _GROUP_SCALE, multiple=1):
        own = members.take(slice(*np.searchsorted(members.labels, [group.start, group.stop])))
        own = own._replace(labels=own.labels - group.start)
        moved += list(_moved(Collection.of(centers[group]), own, metric, reweigh, n_jobs))
    return moved
