"""The nearest of a few centres. A good guess makes the search fast, and never changes it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._kernels.block import Packed
from .._kernels.costs import cross_costs
from .._kernels.nearest import find_nearest
from .._kernels.vector import LANES
from .collection import Collection
from .distances import center_costs, listed_costs, visit_tiles
from .float32 import ROUGH, Error, in_float32
from .metric import Metric
from .parallel import PAIR_CELLS, is_small, map_chunks, side_by_side
from .resampling import resampled, sketch_length

# These constants change speed only.
# A search of fewer chunks takes less time than guessing its result from sketches.
_FEWEST_CHUNKS_TO_SKETCH = 0.25
# Fewer series would leave lanes idle, which `center_costs` knows how to avoid.
_FEWEST_SERIES = 2 * LANES
# A smaller job is done in less time than it takes to set up a search.
_FEWEST_CELLS_IN_ALL = 2**21
# Series are sorted and searched in runs of this many, or more for each centre. A run stays in
# the cache, and its sorting in one thread.
_RUN_ROWS, _RUN_ROWS_A_CENTER = 2048, 64
_CHUNK_SCALE = 8  # most cells are skipped

_NO_MARGIN = 1.0, 0.0


class Nearest(NamedTuple):
    labels: np.ndarray
    costs: np.ndarray

    def take(self, rows: slice) -> "Nearest":
        return Nearest(self.labels[rows], self.costs[rows])


def loosened(costs: np.ndarray, usual: np.ndarray | None = None) -> np.ndarray:
    """Return limits that the same series will seldom pass once their centre has moved."""
    return 1.5 * costs + (costs.sum() / len(costs) if usual is None else usual) / 2


def _skipping_pays(series: Collection, centers: Collection) -> bool:
    cells = int(series.lengths.max()) * int(centers.lengths[0]) * series.n_channels
    is_large = len(series) * len(centers) * (cells + PAIR_CELLS) > _FEWEST_CELLS_IN_ALL
    return len(series) >= _FEWEST_SERIES and is_large


def _from_whole_tables(
    series: Collection, centers: Collection, metric: Metric, n_jobs: int | None
) -> Nearest:
    labels, costs = np.empty(len(series), np.int64), np.empty(len(series))

    def keep(rows: np.ndarray | slice, tile: np.ndarray) -> None:
        labels[rows], costs[rows] = tile.argmin(axis=0), tile.min(axis=0)

    visit_tiles(series, centers, metric, n_jobs, keep)
    return Nearest(labels, costs)


def _in_runs(
    function: Callable[[slice, int | None], None],
    series: Collection,
    centers: Collection,
    metric: Metric,
    n_jobs: int | None,
) -> None:
    """Call a function on runs of the series, each with its own `n_jobs`."""
    n = len(series)
    count = max(n // max(_RUN_ROWS, _RUN_ROWS_A_CENTER * len(centers)), 1)
    runs = [slice(n * number // count, n * (number + 1) // count) for number in range(count)]
    cells = metric.cells(series.lengths[0], centers.lengths[0]) * series.n_channels
    side_by_side(function, runs, n_jobs, cells * len(centers) * n / count)


def _with_their_like(
    function: Callable[[Packed, np.ndarray], None],
    series: Collection,
    centers: Collection,
    metric: Metric,
    n_jobs: int | None,
    known: Nearest,
) -> None:
    """Call a function on chunks of the series, and tell it their rows.

    Series of one label, length and size of cost share a vector, and so give up together.
    """
    sizes = known.costs.view(np.int64) >> 48  # the exponent and the first few digits
    order = np.argsort((known.labels << 40) + (series.lengths << 16) + sizes)
    series = series.take(order)
    cells = metric.cells(series.lengths, centers.lengths[0]) * (len(centers) * series.n_channels)

    def measure(rows: slice) -> None:
        function(series.take(rows).packed, order[rows])

    map_chunks(measure, cells, n_jobs, _CHUNK_SCALE, metric.n_lanes)


def _search(
    series: Collection,
    centers: Collection,
    metric: Metric,
    n_jobs: int | None,
    guess: Nearest,
    margin: tuple[float, float] = _NO_MARGIN,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the labels, costs and runners-up of `find_nearest`."""
    labels, (costs, seconds) = np.empty_like(guess.labels), np.empty((2, len(series)))
    settings = metric.for_kernels(series.n_channels, shares_rows=True)

    def measure(part: Packed, rows: np.ndarray) -> None:
        found = guess.labels[rows], guess.costs[rows], np.empty(len(rows))
        find_nearest(centers.packed, part, settings, margin, *found)
        labels[rows], costs[rows], seconds[rows] = found

    _with_their_like(measure, series, centers, metric, n_jobs, guess)
    return labels, costs, seconds


def _first_guess(
    series: Collection, centers: Collection, metric: Metric, n_jobs: int | None
) -> Nearest:
    n, length, center_length = len(series), series.lengths.sum() // len(series), centers.lengths[0]
    steps = sketch_length(length), sketch_length(center_length)
    cells = metric.cells(length, center_length)
    labels, costs = np.zeros(n, np.int64), np.full(n, np.inf)
    is_quick = is_small(cells * n * len(centers), _FEWEST_CHUNKS_TO_SKETCH)
    if is_quick or cells < 12 * steps[0] * steps[1]:
        return Nearest(labels, costs)
    sketches = resampled(centers, steps[1])
    settings = metric.for_kernels(series.n_channels, shares_rows=True)

    def guess(rows: slice) -> None:
        short = resampled(series.take(rows), steps[0])
        found = labels[rows], costs[rows], np.empty(len(short))
        find_nearest(sketches.packed, short.packed, settings, _NO_MARGIN, *found)

    work = np.full(n, steps[0] * (steps[1] * len(centers) + 64) * series.n_channels)
    map_chunks(guess, work, n_jobs)
    return Nearest(labels, costs * (max(length, center_length) / max(steps)))


def _confirm(
    found: Nearest,
    seconds: np.ndarray,
    series: Collection,
    centers: Collection,
    metric: Metric,
    n_jobs: int | None,
    error: Error,
    exact_costs: bool,
) -> None:
    """Replace with float64's results the close calls of float32, and the costs that need it."""
    labels, costs = found
    limits = error.widened(costs)
    is_close = (seconds <= limits) | (costs > error.largest)
    if len(rows := np.flatnonzero(is_close)):
        job = series.take(rows), centers, metric, n_jobs
        if _skipping_pays(*job[:2]):
            labels[rows], costs[rows], _ = _search(*job, Nearest(labels[rows], limits[rows]))
        else:
            labels[rows], costs[rows] = _from_whole_tables(*job)
    if len(rows := np.flatnonzero(~is_close & (exact_costs or error.is_doubtful(costs)))):
        pairs = centers.take(labels[rows]), series.take(rows)
        costs[rows] = listed_costs(*pairs, metric, n_jobs, limits[rows])


def nearest_centers(
    series: Collection,
    centers: Collection,
    metric: Metric,
    n_jobs: int | None,
    guess: Nearest | None = None,
    exact_costs: bool = True,
) -> Nearest:
    """Return each series' nearest centre and its cost, without the full table.

    The search is in float32 where the metric allows, and each close call is settled in float64.
    Without `exact_costs`, the costs have about five digits.
    """
    if not _skipping_pays(series, centers):
        return _from_whole_tables(series, centers, metric, n_jobs)
    # With one centre there is none to rule out.
    fast = metric if exact_costs and len(centers) == 1 else in_float32(metric, centers)
    error = Error.of(fast, series, centers)
    out = Nearest(np.empty(len(series), np.int64), np.empty(len(series)))

    def search(rows: slice, n_jobs: int | None) -> None:
        part = series.take(rows)
        labels, costs = guess.take(rows) if guess else _first_guess(part, centers, fast, n_jobs)
        start = Nearest(labels, loosened(costs))
        labels, costs, seconds = _search(part, centers, fast, n_jobs, start, error.margin)
        if fast is not metric:
            found = Nearest(labels, costs)
            _confirm(found, seconds, part, centers, metric, n_jobs, error, exact_costs)
        out.labels[rows], out.costs[rows] = labels, costs

    _in_runs(search, series, centers, metric, n_jobs)
    return out


def _costs_below(
    series: Collection, rivals: Collection, metric: Metric, n_jobs: int | None, so_far: Nearest
) -> np.ndarray:
    out = np.empty((len(rivals), len(series)))
    settings = metric.for_kernels(series.n_channels, shares_rows=True)

    def search(run: slice, n_jobs: int | None) -> None:
        known, own = so_far.take(run), out[:, run]

        def measure(part: Packed, rows: np.ndarray) -> None:
            limits, costs = known.costs[rows], np.full((len(rivals), len(rows)), np.inf)
            cross_costs(rivals.packed, part, settings, len(rivals), limits, costs)
            own[:, rows] = np.minimum(costs, limits)

        _with_their_like(measure, series.take(run), rivals, metric, n_jobs, known)

    _in_runs(search, series, rivals, metric, n_jobs)
    return out


def costs_with_each(
    series: Collection, rivals: Collection, metric: Metric, n_jobs: int | None, so_far: Nearest
) -> np.ndarray:
    """Return the least costs (rivals, series) if each rival alone joined the centres so far.

    They are rough, and may be all rounding if they are tiny beside the median cost.
    """
    if not _skipping_pays(series, rivals):
        return np.minimum(center_costs(series, rivals, metric, n_jobs), so_far.costs)
    fast = in_float32(metric, rivals)
    costs = _costs_below(series, rivals, fast, n_jobs, so_far)
    error = Error.of(fast, series, rivals)
    n_doubtful = np.count_nonzero(error.is_doubtful(costs, ROUGH))
    if costs.max() > error.largest or 2 * n_doubtful > costs.size:
        return _costs_below(series, rivals, metric, n_jobs, so_far)
    return costs
