"""The nearest of a few centres. A good guess makes the search fast, and never changes it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._kernels.costs import PRUNED
from .._kernels.nearest import find_nearest
from .._kernels.vector import LANES
from .collection import Collection
from .distances import center_costs, listed_costs, visit_tiles
from .float32 import Error, in_float32
from .metric import Metric
from .parallel import is_small, map_chunks
from .resampling import resampled, sketch_length

# These constants change speed only.
# A search of fewer chunks takes less time than guessing its result from sketches.
_FEWEST_CHUNKS_TO_SKETCH = 0.25
# Fewer series would leave lanes idle, which `center_costs` knows how to avoid.
_FEWEST_SERIES = 2 * LANES
# A smaller table is filled in less time than it takes to find what to skip.
_FEWEST_CELLS = 200
# A smaller job is done in less time than it takes to set up a search.
_FEWEST_CELLS_IN_ALL = 2**21
_CHUNK_SCALE = 2  # most cells are skipped


class Nearest(NamedTuple):
    labels: np.ndarray
    costs: np.ndarray


def loosened(costs: np.ndarray) -> np.ndarray:
    """Return limits that the same series will seldom pass once their centre has moved."""
    return 1.5 * costs + costs.sum() / (2 * len(costs))


def _skipping_pays(series: Collection, centers: Collection) -> bool:
    cells = int(series.lengths.max()) * int(centers.lengths[0]) * series.n_channels
    is_large = len(series) * len(centers) * cells > _FEWEST_CELLS_IN_ALL
    return len(series) >= _FEWEST_SERIES and cells > _FEWEST_CELLS and is_large


def _from_whole_tables(
    series: Collection, centers: Collection, metric: Metric, n_jobs: int | None
) -> Nearest:
    labels, costs = np.empty(len(series), np.int64), np.empty(len(series))

    def keep(rows: np.ndarray | slice, tile: np.ndarray) -> None:
        labels[rows], costs[rows] = tile.argmin(axis=0), tile.min(axis=0)

    visit_tiles(series, centers, metric, n_jobs, keep)
    return Nearest(labels, costs)


def _search(
    series: Collection,
    groups: Sequence[Collection],
    metric: Metric,
    n_jobs: int | None,
    known: Nearest,
    are_guesses: bool,
    margin: tuple[float, float] = (1.0, 0.0),
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Run `find_nearest` from the same start for each group of centres.

    Return labels, costs and runners-up, each of shape (groups, series).
    """
    # Series that share a centre share a vector, and so give up on the others together.
    order = np.lexsort((series.lengths, known.labels))
    series, settings = series.take(order), metric.for_kernels(series.n_channels, PRUNED)
    labels, (costs, seconds) = (
        np.empty((len(groups), len(series)), np.int64),
        np.empty((2, len(groups), len(series))),
    )

    def measure(rows: slice) -> None:
        part, places = series.take(rows).packed, order[rows]
        for number, centers in enumerate(groups):
            found = known.labels[places], known.costs[places], np.empty(len(places))
            find_nearest(centers.packed, part, settings, margin, are_guesses, *found)
            labels[number, places], costs[number, places], seconds[number, places] = found

    n_tables = sum(map(len, groups)) * series.n_channels
    cells = metric.cells(series.lengths, groups[0].lengths[0]) * n_tables
    map_chunks(measure, cells, n_jobs, _CHUNK_SCALE, metric.n_lanes)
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

    def guess(rows: slice) -> None:
        short, unknown = resampled(series.take(rows), steps[0]), Nearest(labels[rows], costs[rows])
        found = _search(short, [sketches], metric, 1, unknown, True)
        labels[rows], costs[rows] = found[0][0], found[1][0]

    work = np.full(n, steps[0] * (steps[1] * len(centers) + 64) * series.n_channels)
    map_chunks(guess, work, n_jobs)
    return Nearest(labels, costs * max(length, center_length) / max(steps))


def _labels_and_rough_costs(
    series: Collection,
    centers: Collection,
    metric: Metric,
    n_jobs: int | None,
    guess: Nearest | None,
) -> tuple[Nearest, Error]:
    """Search in float32 where the metric allows, and settle each close call in float64."""
    if not _skipping_pays(series, centers):
        return _from_whole_tables(series, centers, metric, n_jobs), Error.of(
            metric, series, centers
        )
    fast = in_float32(metric, centers)
    error = Error.of(fast, series, centers)
    labels, costs = guess or _first_guess(series, centers, fast, n_jobs)
    start = Nearest(labels, loosened(costs))
    (labels,), (costs,), (seconds,) = _search(
        series, [centers], fast, n_jobs, start, True, error.margin
    )
    rows = np.flatnonzero(error.is_doubtful(costs) | (seconds <= error.widened(costs)))
    if len(rows) and fast is not metric:
        labels[rows], costs[rows] = _from_whole_tables(series.take(rows), centers, metric, n_jobs)
    return Nearest(labels, costs), error


def nearest_centers(
    series: Collection,
    centers: Collection,
    metric: Metric,
    n_jobs: int | None,
    guess: Nearest | None = None,
    exact_costs: bool = True,
) -> Nearest:
    """Return each series' nearest centre and its cost, without the full table.

    The labels are those of float64. Without `exact_costs`, the costs have about five digits.
    """
    (labels, costs), error = _labels_and_rough_costs(series, centers, metric, n_jobs, guess)
    if exact_costs and error.share:
        costs = listed_costs(centers.take(labels), series, metric, n_jobs, error.widened(costs))
    return Nearest(labels, costs)


def costs_with_each(
    series: Collection, rivals: Collection, metric: Metric, n_jobs: int | None, so_far: Nearest
) -> np.ndarray:
    """Return the least costs (rivals, series) if each rival alone joined the centres so far.

    They have about five digits, unless they are tiny beside the median cost.
    """
    if not _skipping_pays(series, rivals):
        return np.minimum(center_costs(series, rivals, metric, n_jobs), so_far.costs)
    groups = [rivals.take(slice(number, number + 1)) for number in range(len(rivals))]
    fast = in_float32(metric, rivals)
    costs, error = (
        _search(series, groups, fast, n_jobs, so_far, False)[1],
        Error.of(fast, series, rivals),
    )
    if costs.max() > error.largest or 2 * error.is_doubtful(costs).sum() > costs.size:
        return _search(series, groups, metric, n_jobs, so_far, False)[1]
    return costs
