"""Searching references, a vector at a time, for those that may be a query's neighbours."""

import numpy as np

from .block import Extent, Packed, Settings, cost_scale, put_band, result
from .bounds import put_envelope, put_limits
from .costs import block_for
from .dispatch import sweep
from .jit import kernel, lean_helper
from .loading import put_columns, put_shared_rows
from .sweep import Recurrence
from .vector_code import lanes_of


@lean_helper
def _replace_greatest(heap: np.ndarray, cost: float) -> None:
    parent, child = 0, 1
    while child < len(heap):
        child += child + 1 < len(heap) and heap[child + 1] > heap[child]
        if heap[child] <= cost:
            break
        heap[parent], parent, child = heap[child], child, 2 * child + 1
    heap[parent] = cost


@kernel
def find_candidates(
    queries: Packed,
    references: Packed,
    settings: Settings,
    kind: Recurrence,
    wanted: np.ndarray,
    margin: tuple[float, float],
    heaps: np.ndarray,
    shrinks: bool,
    pairs: np.ndarray,
    costs: np.ndarray,
) -> int:
    """List the pairs whose cost is within their query's limit, and return how many there are.

    Queries sort by length, and `wanted` says which of them meet each vector of references.
    A limit is ``heap[0] * factor + pad``, with the two numbers of `margin`. If it `shrinks`,
    a query's heap keeps its least costs so far, with the greatest of them first.
    """
    (values, starts, lengths), sizes = queries, references[2]
    block, (factor, pad) = block_for(queries, references, settings), margin
    lanes, scale, n_found = lanes_of(block.edge), cost_scale(block.units), 0
    envelope = np.empty(2 * lengths[-1] * settings.n_channels * lanes, block.edge.dtype)
    for first in range(0, len(sizes), lanes):
        n_columns, band_length, extent = 0, 0, Extent(0, 0, 0, 0, False)
        for query in range(len(starts)):
            if not wanted[first // lanes, query]:
                continue
            if n_columns == 0:
                n_columns = put_columns(block, references, first, settings)
                put_envelope(envelope, block, n_columns, lengths, sizes, first, settings)
            length, limit = lengths[query], heaps[query, 0] * factor + pad
            n_rows = put_shared_rows(block, values, starts[query], length, settings)
            if not put_limits(block, envelope, n_rows, length, limit * scale, settings, kind):
                continue
            if length != band_length:
                own, band_length = lengths[query : query + 1], length
                extent = put_band(block, n_rows, n_columns, own, sizes, first, settings.window)
            if not sweep(block, extent, settings, None):
                continue
            for lane in range(min(lanes, len(sizes) - first)):
                cost = result(block, lane, sizes[first + lane])
                if cost * scale <= block.limits[lane]:
                    pairs[0, n_found], pairs[1, n_found], costs[n_found] = query, first + lane, cost
                    n_found += 1
                    if shrinks and cost < heaps[query, 0]:
                        _replace_greatest(heaps[query], cost)
    return n_found
