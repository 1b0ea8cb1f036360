"""Costs between collections. A cost is a distance to the power p."""

from collections.abc import Callable

import numpy as np

from .._kernels import costs as kernels
from .collection import Collection
from .metric import Metric
from .pair import pair_cost
from .parallel import chunks, in_length_order, is_small, map_chunks, run

# Shorter pairs are never worth a call of their own, which costs this many vector cells.
_LONG_PAIR_CELLS, _CALL_CELLS = 2**18, 4000
# For a smaller table, listing pairs takes longer than leaving some lanes idle.
_LISTED_PAIR_CELLS = 2**13
_NO_LIMITS = np.empty(0)


def _vectors(n_series: int, metric: Metric) -> int:
    return -(-n_series // metric.n_lanes)


def _pair_by_pair_pays(rows: Collection, columns: Collection, metric: Metric) -> bool:
    """Tell whether long series leave so many lanes idle that single pairs are faster."""
    widths = np.maximum.reduceat(columns.lengths, np.arange(0, len(columns), metric.n_lanes))
    n, m = rows.lengths[:, None], columns.lengths
    together = metric.cells(n, widths)
    alone = np.minimum(n * m / metric.n_lanes, metric.cells(n, m)) + _CALL_CELLS
    # At about the same price, short calls win: they can be interrupted.
    return alone.sum() < together.sum() * (0.8 if is_small(together.max()) else 1.2)


def _cross_costs(rows: Collection, columns: Collection, metric: Metric, lead: int) -> np.ndarray:
    out = np.zeros((len(rows), len(columns)))
    width = metric.sliding_width(rows, columns)
    settings = metric.for_kernels(rows.n_channels, shares_rows=True, band_width=width)
    kernels.cross_costs(rows.packed, columns.packed, settings, lead, _NO_LIMITS, out)
    return out


def _upper_costs(series: Collection, metric: Metric) -> np.ndarray:
    """Return the upper triangle with no lane idle.

    Each whole vector of series meets all series before it. The pairs within each vector, and
    within the rest that comes first, are listed.
    """
    n, lanes = len(series), metric.n_lanes
    out, rest = np.zeros((n, n)), n % lanes
    if n > rest:
        out[:, rest:] = _cross_costs(series, series.take(slice(rest, n)), metric, rest)
    vectors = (np.arange(n) - rest) // lanes
    across, down = np.nonzero(np.tri(n, k=-1, dtype=bool) & (vectors == vectors[:, None]))
    out[down, across] = paired_costs(series.take(down), series.take(across), metric)
    return out


def tile_costs(
    rows: Collection, columns: Collection, metric: Metric, upper_only: bool = False
) -> np.ndarray:
    """Return all costs between two small collections, or at least the upper triangle."""
    n, m = len(rows), len(columns)
    # Columns go in the lanes, so they should be the side that fills them better.
    if _vectors(n, metric) * m * 1.1 < _vectors(m, metric) * n:
        return tile_costs(columns, rows, metric).T
    lengths = int(rows.lengths[-1]), int(columns.lengths[-1])
    if lengths[0] * lengths[1] > _LONG_PAIR_CELLS and _pair_by_pair_pays(rows, columns, metric):
        out = np.zeros((n, m))
        for row, column in np.ndindex(n, m):
            if row < column or not upper_only:
                out[row, column] = pair_cost(rows[row], columns[column], rows.n_channels, metric)
        return out
    if upper_only and n > 1 and metric.cells(*lengths) * rows.n_channels > _LISTED_PAIR_CELLS:
        return _upper_costs(rows, metric)
    return _cross_costs(rows, columns, metric, metric.n_lanes if upper_only else n)


def visit_tiles(
    series: Collection,
    centers: Collection,
    metric: Metric,
    n_jobs: int | None,
    keep: Callable[[np.ndarray | slice, np.ndarray], None],
) -> None:
    """Hand `keep` each chunk's rows, and their costs (n_centers, n_rows)."""
    order = series.by_length()
    cells = metric.cells(series.lengths[order], centers.lengths[0]) * len(centers)
    cells = cells * series.n_channels
    parts = in_length_order(order, chunks(cells))

    def visit(rows: np.ndarray | slice) -> None:
        keep(rows, tile_costs(centers, series.take(rows), metric))

    run(visit, parts, n_jobs, cells.sum())


def listed_costs(
    first: Collection,
    second: Collection,
    metric: Metric,
    n_jobs: int | None,
    limits: np.ndarray | None = None,
) -> np.ndarray:
    """Return `paired_costs` for any number of pairs."""
    # Pairs that share their first series have paths alike, and so skip the same cells.
    order = np.lexsort((first.starts, first.lengths, second.lengths))
    first, second, costs = first.take(order), second.take(order), np.empty(len(order))
    bounds = np.full(len(order), np.inf) if limits is None else limits[order]

    def measure(rows: slice) -> None:
        pairs = first.take(rows), second.take(rows)
        costs[order[rows]] = paired_costs(*pairs, metric, limits=bounds[rows])

    map_chunks(measure, metric.cells(first.lengths, second.lengths) * first.n_channels, n_jobs)
    return costs


def center_costs(
    series: Collection, centers: Collection, metric: Metric, n_jobs: int | None
) -> np.ndarray:
    """Return the costs (n_centers, n_series) of many series against a few centres."""
    out = np.empty((len(centers), len(series)))

    def keep(rows: np.ndarray | slice, tile: np.ndarray) -> None:
        out[:, rows] = tile

    visit_tiles(series, centers, metric, n_jobs, keep)
    return out


def paired_costs(
    first: Collection,
    second: Collection,
    metric: Metric,
    penalties: np.ndarray | None = None,
    limits: np.ndarray | None = None,
) -> np.ndarray:
    """Return the cost of each series against the one at its position in `second`.

    `penalties` replace the metric's, pair by pair. A cost above its entry in `limits`
    comes out as infinity.
    """
    width = metric.sliding_width(first, second)
    out, settings = np.empty(len(first)), metric.for_pairs(first, penalties, band_width=width)
    limits = np.full(len(first), np.inf) if limits is None else limits
    kernels.paired_costs(first.packed, second.packed, *settings, limits, out)
    return np.where(out <= limits, out, np.inf)
