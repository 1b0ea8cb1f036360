"""Sizes past which a call is refused at once, not left to exhaust the machine."""

import numpy as np

from .._kernels.vector import LANES
from .collection import Collection
from .metric import Metric
from .parallel import PAIR_CELLS

GIB = 2**30
MAX_MATRIX_BYTES = 16 * GIB
MAX_PATH_TABLE_BYTES = 4 * GIB
_BYTES_PER_CELL = 1 / 4
# Some tens of minutes on one core.
MAX_ALL_PAIRS_CELLS = 2e13
# SciPy's linkage works on a copy of the condensed matrix: 6.7 GiB for the two.
MAX_TREE_SERIES = 30_000
# Each view keeps a matrix of distances: about 5 GiB in all.
MAX_GRAPH_SERIES = 10_000
# An edge is a float64 and an int32, and a graph is briefly held twice.
_EDGE_BYTES = 12
MAX_EDGES = MAX_MATRIX_BYTES // (2 * _EDGE_BYTES)
MAX_CLOSURE_POINTS = 5_000
MAX_SIMPLIFY_WORK = 2e11
MAX_CUBIC_SIMPLIFY_STEPS = 6000


def check_matrix(n_rows: int, n_columns: int, item_bytes: int = 8) -> None:
    size = item_bytes * n_rows * n_columns
    if size > MAX_MATRIX_BYTES:
        raise ValueError(
            f"A {n_rows:,} x {n_columns:,} distance matrix needs {size / GIB:,.1f} GiB, "
            f"over the limit of {MAX_MATRIX_BYTES // GIB} GiB. Use a sample or a coreset "
            "(DTWCoresetSampler), DTWKNeighborsTransformer, or fewer rows at a time."
        )


def check_edges(n_edges: float) -> None:
    if n_edges > MAX_EDGES:
        raise ValueError(
            f"A neighbour graph of about {n_edges:,.0f} edges needs "
            f"{_EDGE_BYTES * n_edges / GIB:,.1f} GiB, over the limit of "
            f"{_EDGE_BYTES * MAX_EDGES / GIB:.0f} GiB. Use a smaller radius, fewer neighbours, "
            "or fewer series at a time."
        )


def pair_cells(first: Collection, second: Collection, metric: Metric) -> float:
    """Return the mean size of the table between a series of each collection."""
    return metric.cells(first.lengths, second.lengths.mean()).mean() * first.n_channels


def check_all_pairs(series: Collection, metric: Metric, advice: str, n: int | None = None) -> None:
    """Check that all pairs of the series, or of a sample of `n`, take a bearable time."""
    n = n or len(series)
    cells = n * (n - 1) / 2 * (pair_cells(series, series, metric) + PAIR_CELLS)
    if cells > MAX_ALL_PAIRS_CELLS:
        raise ValueError(
            f"The distances between all pairs of {n:,} series take {cells:.1e} "
            f"table cells, over the limit of {MAX_ALL_PAIRS_CELLS:.0e}. {advice}"
        )


def check_tree(series: Collection, metric: Metric) -> None:
    advice = "Fit on a sample of the rows and predict the rest, or use DTWKMedoids."
    if (n := len(series)) < 2:
        raise ValueError(f"A tree needs at least 2 series; got n_samples={n}.")
    if n > MAX_TREE_SERIES:
        raise ValueError(
            f"A tree of {n:,} series needs {8 * n * n / GIB:,.1f} GiB for their distances, "
            f"and is over the limit of {MAX_TREE_SERIES:,} series. {advice}"
        )
    check_all_pairs(series, metric, f"{advice} A window also saves work.")


def check_graph(n: int, advice: str) -> None:
    if n > MAX_GRAPH_SERIES:
        raise ValueError(
            f"A graph of {n:,} series is over the limit of {MAX_GRAPH_SERIES:,}, as its time and "
            f"memory are quadratic. {advice}"
        )


def check_search(n_queries: int, n_references: int, cells_per_pair: float) -> None:
    cells = n_queries * n_references * (cells_per_pair + PAIR_CELLS)
    if cells > MAX_ALL_PAIRS_CELLS:
        raise ValueError(
            f"Comparing {n_queries:,} series with {n_references:,} others takes "
            f"{cells:.1e} table cells, over the limit of {MAX_ALL_PAIRS_CELLS:.0e}. Use a "
            "sample, narrow the window, or pass fewer series at a time."
        )


def check_alignments(lengths: np.ndarray, length: int, metric: Metric) -> None:
    """Check that series of these lengths can be aligned to a centre."""
    extremes = np.array([lengths.min(), lengths.max()])
    # Series at both extremes may share a vector, which then spans both bands.
    cells = min(int(extremes[1]) * length, metric.cells(extremes, length).sum())
    check_path_table(int(extremes[1]), length, cells)


def check_fillable(lengths: np.ndarray, metric: Metric) -> None:
    """Check that gappy series of these lengths can be aligned to guides as long."""
    length = int(lengths.max())
    check_path_table(length, length, metric.cells(length, length))


def check_path_table(n: int, m: int, cells_per_lane: float) -> None:
    size = cells_per_lane * LANES * _BYTES_PER_CELL
    if size > MAX_PATH_TABLE_BYTES:
        raise ValueError(
            f"Aligning series of {n:,} and {m:,} steps needs "
            f"{size / GIB:,.1f} GiB, over the limit of "
            f"{MAX_PATH_TABLE_BYTES // GIB} GiB. Use a narrower window, or shorter "
            "series or centres."
        )


def check_closure(n_points: int, advice: str) -> None:
    if n_points > MAX_CLOSURE_POINTS:
        raise ValueError(
            f"The closure of {n_points:,} points is over the limit of {MAX_CLOSURE_POINTS:,}, "
            f"as its time is cubic. {advice}"
        )


def check_simplification(m: int, length: int, cubic: bool) -> None:
    if m * m * length > MAX_SIMPLIFY_WORK or (cubic and m > MAX_CUBIC_SIMPLIFY_STEPS):
        raise ValueError(
            f"Simplifying {m:,} steps to {length:,} is over the limit: steps ** 2 * length "
            f"may be {MAX_SIMPLIFY_WORK:.0e}, and steps {MAX_CUBIC_SIMPLIFY_STEPS:,} unless "
            "p=2, or p=1 with one channel. Downsample the series first."
        )
