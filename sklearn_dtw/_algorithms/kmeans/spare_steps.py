"""Moving the steps that a mean does not need to where they cost least.

Every step of a centre must be matched to every member. Where a centre has more steps than
its members' detail calls for, each spare one only adds cost, and no update of its value can
remove it. Repeating a value that all members pass closely costs almost nothing instead.
"""

from dataclasses import replace

import numpy as np

from ..lloyd import Clustering
from .updates import Subgradient

# All constants here change results.
# The largest share of a centre's steps that moves in a round, and the rounds in which any do.
# More would lower the inertia further, but bend the centre's time axis away from its members'.
_SHARE, _ROUNDS = 0.1, 3
# A round's last minibatches, when its steps have become small, give the prices.
_PRICED_MINIBATCHES = 4


def with_spare_steps_moved(center: np.ndarray, step_prices: np.ndarray) -> np.ndarray:
    """Return a centre of the same length that costs the members behind the prices no more."""
    savings, prices = step_prices.T.copy()
    cheapest = prices.argmin()
    savings[0] = savings[-1] = savings[cheapest] = -np.inf
    # The savings add up only for steps that are not neighbours.
    inner = savings[1:-1]
    is_spare = (inner > savings[:-2]) & (inner >= savings[2:]) & (inner > prices[cheapest])
    spare = 1 + is_spare.nonzero()[0]
    spare = spare[(-savings[spare]).argsort(stable=True)[: int(_SHARE * len(center))]]
    repeats = np.ones(len(center), np.int64)
    repeats[spare], repeats[cheapest] = 0, 1 + len(spare)
    return center.repeat(repeats, axis=0)


class SubgradientWithSpareSteps(Subgradient):
    """The default update of k-means, which also moves spare steps in its early rounds."""

    def update(self, state: Clustering) -> list[np.ndarray]:
        metric = self.job.metric
        # Under a window or a penalty it matters where a step stands, which the prices ignore.
        if state.n_iter >= _ROUNDS or metric != metric.without_window().with_penalty(0):
            return super().update(state)
        centers, prices = self.descend(state, _PRICED_MINIBATCHES)
        return list(map(with_spare_steps_moved, centers, replace(centers, values=prices)))
