"""The metric closure (Definition 23): shortest chains of distances."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..._kernels.klmedian.closure import relax
from ..._kernels.vector import LANES

_POINTS_PER_CALL = 8


def closure(distances: np.ndarray) -> np.ndarray:
    n = len(distances)
    table = np.zeros((n, n + -n % LANES))  # rows of whole vectors
    table[:, :n] = distances
    np.fill_diagonal(table, 0)
    for first in range(0, n, _POINTS_PER_CALL):
        relax(table.ravel(), table.shape[1], first, min(first + _POINTS_PER_CALL, n))
    return np.ascontiguousarray(table[:, :n])


def closure_to_nearest(distances: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Return each point's closure distance to the nearest source, in quadratic time."""
    # Every entry is stored: in a dense matrix, SciPy would read 0 as "no edge".
    n = len(distances)
    columns = np.tile(np.arange(n, dtype=np.int32), n)
    row_starts = np.arange(n + 1, dtype=np.int32) * n
    graph = sparse.csr_array((distances.ravel(), columns, row_starts), shape=(n, n))
    return csgraph.dijkstra(graph, indices=sources, min_only=True)
