"""Laying guides over series along penalised, smoothed warps."""

from collections.abc import Callable

import numpy as np

from ..._kernels.gaps import warping
from ..collection import Collection, flat
from ..limits import check_fillable
from ..metric import Metric
from ..parallel import chunks, run
from ..paths import find_paths

# A warp is averaged over this share of the length each way, a standard deviation of 2%.
# A raw path jumps and stalls, which would put steps and plateaus into whatever follows it.
_SMOOTHING = 0.035

# These change speed only. Each warp counts this many cells, which bounds a chunk's memory.
_WARP_CELLS, _CHUNK_SCALE = 4096, 4


def warp_times(
    guides: Collection,
    series: Collection,
    metric: Metric,
    penalties: np.ndarray | None = None,
    guesses: np.ndarray | None = None,
) -> np.ndarray:
    """Return, end to end, the time in its guide that each step of each series matches.

    Each guide is as long as the series at its position, and only the series may have gaps.
    A series' times never fall, and run from its first step to its last. `penalties` and
    `guesses` are those of `find_paths`; like it, this makes one call on one thread.
    """
    paths = find_paths(guides, series, metric.skipping_gaps(), penalties, guesses)
    reaches = np.maximum((_SMOOTHING * series.lengths).astype(np.int64), 1)
    times, longest = np.empty(series.lengths.sum()), series.lengths.max()
    scratch = *np.empty((2, longest), np.int64), np.zeros(longest + 2 * reaches.max() + 2)
    warping.smooth_times(series.packed, series.n_channels, *paths[:3], reaches, *scratch, times)
    return times


def read_at(series: Collection, times: np.ndarray) -> Collection:
    """Return the series at times between their steps, given end to end, one for each step."""
    values = np.empty((series.lengths.sum(), series.n_channels))
    warping.read_at(series.packed, flat(times), values)
    return Collection.end_to_end(values, series.lengths)


def map_warps(
    function: Callable[[np.ndarray], None],
    series: Collection,
    rows: np.ndarray,
    n_guides: int,
    metric: Metric,
    n_jobs: int | None,
) -> None:
    """Call a function on chunks of some rows, each of which it may lay `n_guides` over."""
    if len(rows) == 0:
        return
    rows = rows[np.argsort(series.lengths[rows], stable=True)]
    lengths = series.lengths[rows]
    check_fillable(lengths, metric)
    cells = (metric.cells(lengths, lengths) * series.n_channels + _WARP_CELLS) * n_guides
    parts = [rows[part] for part in chunks(cells, _CHUNK_SCALE)]
    run(function, parts, n_jobs, cells.sum(), _CHUNK_SCALE)
