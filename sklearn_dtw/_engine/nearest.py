"""The nearest of a few centres. A good guess makes the search fast, and never changes it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._kernels.nearest import find_nearest
from .._kernels.vector import LANES
from .collection import Collection
from .distances import center_costs, visit_tiles
from .metric import Metric
from .parallel import is_small, map_chunks
from .resampling import resampled, sketch_length

# These constants change speed only.
# A search of fewer chunks takes less time than guessing its result from sketches.
_FEWEST_CHUNKS_TO_SKETCH = 0.25
# Fewer series would leave lanes idle, which `center_costs` knows how to avoid.
_FEWEST_SERIES = 2 * LANES
# A smaller table is filled in less time than it takes to find what to skip.
_FEWEST_CELLS = 800
_CHUNK_SCALE = 2  # most cells are skipped


class Nearest(NamedTuple):
    labels: np.ndarray
    costs: np.ndarray


def loosened(costs: np.ndarray) -> np.ndarray:
    """Return limits that the same series will seldom pass once their centre has moved."""
    return 1.5 * costs + costs.sum() / (2 * len(costs))


def _skipping_pays(series: Collection, centers: Collection) -> bool:
    return (
        len(series) >= _FEWEST_SERIES and series.lengths.max() * centers.lengths[0] > _FEWEST_CELLS
    )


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
) -> list[Nearest]:
    """Run `find_nearest` from the same start for each group of centres."""
    # Series that share a centre share a vector, and so give up on the others together.
    order = np.lexsort((series.lengths, known.labels))
    series, settings = series.take(order), metric.for_kernels(series.n_channels)
    found = [Nearest(known.labels[order], known.costs[order]) for _ in groups]

    def measure(rows: slice) -> None:
        part = series.take(rows).packed
        for centers, (labels, costs) in zip(groups, found, strict=True):
            find_nearest(centers.packed, part, settings, are_guesses, labels[rows], costs[rows])

    n_tables = sum(map(len, groups)) * series.n_channels
    cells = metric.cells(series.lengths, groups[0].lengths[0]) * n_tables
    map_chunks(measure, cells, n_jobs, _CHUNK_SCALE)
    for labels, costs in found:
        labels[order], costs[order] = labels.copy(), costs.copy()
    return found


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
    sketches, unbanded = resampled(centers, steps[1]), metric.without_window()

    def guess(rows: slice) -> None:
        short = resampled(series.take(rows), steps[0])
        labels[rows], costs[rows] = nearest_centers(short, sketches, unbanded, 1)

    work = np.full(n, steps[0] * (steps[1] * len(centers) + 64) * series.n_channels)
    map_chunks(guess, work, n_jobs)
    return Nearest(labels, costs * max(length, center_length) / max(steps))


def nearest_centers(
    series: Collection,
    centers: Collection,
    metric: Metric,
    n_jobs: int | None,
    guess: Nearest | None = None,
) -> Nearest:
    """Return each series' nearest centre and its cost, without the full table."""
    if not _skipping_pays(series, centers):
        return _from_whole_tables(series, centers, metric, n_jobs)
    labels, costs = guess or _first_guess(series, centers, metric, n_jobs)
    return _search(series, [centers], metric, n_jobs, Nearest(labels, loosened(costs)), True)[0]


def costs_with_each(
    series: Collection, rivals: Collection, metric: Metric, n_jobs: int | None, so_far: Nearest
) -> np.ndarray:
    """Return the least costs (rivals, series) if each rival alone joined the centres so far."""
    if not _skipping_pays(series, rivals):
        return np.minimum(center_costs(series, rivals, metric, n_jobs), so_far.costs)
    groups = [rivals.take(slice(number, number + 1)) for number in range(len(rivals))]
    return np.array([one.costs for one in _search(series, groups, metric, n_jobs, so_far, False)])
