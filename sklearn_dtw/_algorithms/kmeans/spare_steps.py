"""Moving the steps that a mean does not need to where they cost least.

Every step of a centre must be matched to every member. Where a centre has more steps than
its members' detail calls for, each spare one only adds cost, and no update of its value can
remove it. Repeating a value that all members pass closely costs almost nothing instead.
"""

from functools import partial

import numpy as np

from ..._engine.aligned_sums import Cluster
from ..._engine.collection import Collection
from ..._engine.metric import Metric
from ..._engine.parallel import run
from ..._engine.paths import find_paths
from ..weighted import draw
from .updates import Subgradient

# All constants here change results.
# The largest share of a centre's steps that moves in a round, and the rounds in which any do.
# More would lower the inertia further, but bend the centre's time axis away from its members'.
_SHARE, _ROUNDS = 0.1, (1, 2)
# Members from which the prices are estimated. Twice as many gain nothing.
_ROWS = 16


def step_prices(cluster: Cluster, metric: Metric) -> tuple[np.ndarray, np.ndarray]:
    """Return what removing each step saves at least, and what repeating it costs at most."""
    center, members, _, guesses = cluster
    length, n = len(center), len(members)
    paths = find_paths(
        Collection.of([center]).take(np.zeros(n, np.int64)), members, metric, guesses=guesses
    )
    steps, member = paths.center_steps, np.repeat(np.arange(n), paths.sizes)
    places = members.starts[member] + paths.series_steps
    points = members.values[places]
    before, own, after = (
        ((points - center[np.clip(steps + s, 0, length - 1)]) ** 2).sum(axis=1) for s in (-1, 0, 1)
    )
    # Points that are matched to the removed step alone have to go to one beside it.
    is_alone = np.diff(places, prepend=-1).astype(bool) & np.diff(places, append=-1).astype(bool)
    firsts = np.flatnonzero(np.diff(steps, prepend=-1))  # of each member's points at each step
    detours = np.minimum(*(np.add.reduceat(is_alone * side, firsts) for side in (before, after)))
    savings = np.bincount(steps[firsts], np.add.reduceat(own, firsts) - detours, length)
    return savings, np.bincount(steps[firsts], np.minimum.reduceat(own, firsts), length)


def with_spare_steps_moved(cluster: Cluster, metric: Metric) -> np.ndarray:
    """Return a centre of the same length that costs these members no more."""
    savings, prices = step_prices(cluster, metric)
    cheapest = prices.argmin()
    savings[0] = savings[-1] = savings[cheapest] = -np.inf
    # The savings add up only for steps that are not neighbours.
    is_peak = (savings > np.roll(savings, 1)) & (savings >= np.roll(savings, -1))
    spare = np.flatnonzero(is_peak & (savings > prices[cheapest]))
    spare = spare[np.argsort(-savings[spare], stable=True)[: int(_SHARE * len(savings))]]
    repeats = np.ones(len(savings), np.int64)
    repeats[spare], repeats[cheapest] = 0, 1 + len(spare)
    return np.repeat(cluster.center, repeats, axis=0)


class SubgradientWithSpareSteps(Subgradient):
    """The default update of k-means, which also moves spare steps in its early rounds."""

    def move(self, clusters: list[Cluster], round_number: int) -> list[np.ndarray]:
        metric, rng = self.job.metric, self.job.rng
        # Under a window or a penalty it matters where a step stands, which the prices ignore.
        if round_number in _ROUNDS and metric == metric.without_window().with_penalty(0):
            samples = [one.take(np.unique(draw(one.weights, _ROWS, rng))) for one in clusters]
            cells = sum(sample.cells(metric).sum() for sample in samples)
            centers = run(
                partial(with_spare_steps_moved, metric=metric), samples, self.job.n_jobs, cells
            )
            clusters = [one._replace(center=c) for one, c in zip(clusters, centers, strict=True)]
        return super().move(clusters, round_number)
