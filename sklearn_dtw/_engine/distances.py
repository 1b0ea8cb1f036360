"""Costs between collections. A cost is a distance to the power p."""

import numpy as np

from .._kernels import costs as kernels
from .._kernels.vector import LANES
from .collection import Collection
from .metric import Metric
from .parallel import chunks, run


def _vectors(n_series: int) -> int:
    return -(-n_series // LANES)


def tile_costs(
    rows: Collection, columns: Collection, metric: Metric, upper_only: bool = False
) -> np.ndarray:
    """Return all costs between two collections, from a single kernel call."""
    # Columns go in the lanes, so they should be the side that fills them better.
    if _vectors(len(rows)) * len(columns) * 1.1 < _vectors(len(columns)) * len(rows):
        return tile_costs(columns, rows, metric).T
    out = np.zeros((len(rows), len(columns)))
    form = metric.form(rows.n_channels)
    kernels.cross_costs(rows.packed, columns.packed, *form, upper_only, out)
    return out


def _chunks_against(
    series: Collection, centers: Collection, metric: Metric
) -> tuple[list[np.ndarray | slice], float]:
    order = series.by_length()
    cells = metric.cells(series.lengths[order], centers.lengths.mean()) * len(centers)
    cells = cells * series.n_channels
    parts = [part if isinstance(order, slice) else order[part] for part in chunks(cells)]
    return parts, cells.sum()


def center_costs(
    series: Collection, centers: Collection, metric: Metric, n_jobs: int | None
) -> np.ndarray:
    """Return the costs (n_centers, n_series) of many series against a few centres."""
    out = np.empty((len(centers), len(series)))

    def fill(rows: np.ndarray | slice) -> None:
        out[:, rows] = tile_costs(centers, series.take(rows), metric)

    parts, cells = _chunks_against(series, centers, metric)
    run(fill, parts, n_jobs, cells)
    return out


def nearest_centers(
    series: Collection, centers: Collection, metric: Metric, n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each series' nearest centre and its cost, without the full table."""
    labels, costs = np.empty(len(series), np.int64), np.empty(len(series))

    def fill(rows: np.ndarray | slice) -> None:
        tile = tile_costs(centers, series.take(rows), metric)
        labels[rows], costs[rows] = tile.argmin(axis=0), tile.min(axis=0)

    parts, cells = _chunks_against(series, centers, metric)
    run(fill, parts, n_jobs, cells)
    return labels, costs


def paired_costs(
    first: Collection,
    second: Collection,
    metric: Metric,
    stiffness: np.ndarray | None = None,
) -> np.ndarray:
    """Return the cost of each series against the one at its position in `second`.

    With `stiffness`, `second` may have gaps, which match anything for free, and each
    pair pays its entry for every step off the diagonal.
    """
    out = np.empty(len(first))
    form = metric.form(first.n_channels)
    kernels.paired_costs(first.packed, second.packed, *form, stiffness, out)
    return out
