"""The metric closure (Definition 23): shortest chains of distances."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph


def _graph(distances: np.ndarray) -> sparse.csr_array:
    # Every entry is stored: in a dense matrix, SciPy would read 0 as "no edge".
    n = len(distances)
    columns = np.tile(np.arange(n, dtype=np.int32), n)
    row_starts = np.arange(n + 1, dtype=np.int32) * n
    return sparse.csr_array((distances.ravel(), columns, row_starts), shape=(n, n))


def closure(distances: np.ndarray) -> np.ndarray:
    return csgraph.floyd_warshall(_graph(distances))


def closure_to_nearest(distances: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Return each point's closure distance to the nearest source, in quadratic time."""
    return csgraph.dijkstra(_graph(distances), indices=sources, min_only=True)
