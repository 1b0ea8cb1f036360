"""Placing a centre on the time axis of its members."""

import numpy as np

from .._api.distances import dtw_path
from .._engine.collection import Collection
from .._engine.gaps.filling import comparable
from .._engine.metric import Metric

# Below this share of its members' length, each point of a centre stands for a stretch.
_SHORT_SHARE = 0.8


def _stretches(center: np.ndarray, member: np.ndarray, p: float) -> np.ndarray:
    """Return the first and last step of the member that each point is aligned to."""
    points, steps = dtw_path(center, member, p=p)[0].T
    every = np.arange(len(center))
    first = np.searchsorted(points, every)
    last = np.searchsorted(points, every, side="right") - 1
    return np.column_stack([steps[first], steps[last]])


def lay_out_center(
    center: np.ndarray, members: Collection, length: int, metric: Metric
) -> tuple[np.ndarray, np.ndarray]:
    """Return the values and steps of a line that shows the centre among members of this length."""
    if len(center) >= _SHORT_SHARE * length or len(members) == 0:
        return center, np.linspace(0, length - 1, len(center))
    stretches = [_stretches(center, one, metric.p) for one in comparable(members.compact())]
    # Medians of times that never go back never go back either.
    return np.repeat(center, 2, axis=0), np.median(stretches, axis=0).ravel()
