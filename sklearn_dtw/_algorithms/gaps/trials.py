"""Trials: training series with some observed values hidden, on which methods are compared."""

from typing import NamedTuple

import numpy as np

from ..._engine.collection import Collection

# Trials are as many as fit in this many values, within these limits.
_VALUES, _FEWEST, _MOST = 2**17, 32, 300
# More trials on one series would say little that is new.
_MOST_PER_SERIES = 8
# This share copies the gaps of training series, if any have some. The rest prepare for others.
_COPIED_SHARE = 2 / 3
# An invented gap, or a stretch of scattered ones, has at most this many steps.
_LONGEST_INVENTED = 256
# A series with gaps of its own loses about this share of its values, and so stays like itself.
_FURTHER_SHARE = 0.25


class Trials(NamedTuple):
    series: Collection
    truth: Collection  # the same before hiding, in a like buffer
    rows: np.ndarray  # the series that each was made from

    def of(self, is_wanted: np.ndarray) -> "Trials":
        """Return the trials that were made from the marked series."""
        kept = np.flatnonzero(is_wanted[self.rows])
        return Trials(self.series.take(kept), self.truth.take(kept), self.rows[kept])


def _invented(length: int, rng: np.random.Generator) -> np.ndarray:
    """Return a mask: a gap at the start, at the end or anywhere, or scattered ones."""
    mask, kind = np.zeros((length, 1), dtype=bool), rng.integers(5)
    size = min(length, _LONGEST_INVENTED)
    if kind < 4:
        size = int(np.ceil(min(0.6 * length, size) * rng.uniform(0.1, 1) ** 2))
    first = (0, length - size)[kind] if kind < 2 else rng.integers(length - size + 1)
    mask[first : first + size, 0] = kind < 4 or rng.random(size) < rng.uniform(0.05, 0.9)
    return mask


def _hidden(x: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Hide the mask's gaps in random order: one at least, and then as many as `x` can spare."""
    seen, mask = (
        ~np.isnan(x),
        mask[np.arange(len(x)) * len(mask) // len(x)] & np.ones(x.shape, bool),
    )
    is_masked, n_seen = mask.any(axis=1), np.count_nonzero(seen)
    runs = (is_masked != np.concatenate([[False], is_masked[:-1]])).cumsum()
    losses = np.bincount(runs, (mask & seen).sum(axis=1))
    order = rng.permutation(losses.nonzero()[0])
    spare = max(np.count_nonzero(mask) - (x.size - n_seen), _FURTHER_SHARE * n_seen)
    is_chosen = np.zeros(len(losses), bool)
    is_chosen[order[: max(losses[order].cumsum().searchsorted(spare, "right"), 1)]] = True
    mask &= is_chosen[runs, None]
    return np.where(mask & (seen & ~mask).any(axis=0), np.nan, x)


def make_trials(series: Collection, gappy: Collection) -> Trials:
    """Hide gaps like those of the `gappy` series, and invented ones, in the series."""
    rng = np.random.default_rng(0)  # the same series always earn the same trust
    count = np.clip(_VALUES // (series.lengths.mean() * series.n_channels), _FEWEST, _MOST)
    rows = np.resize(rng.permutation(len(series)), min(int(count), _MOST_PER_SERIES * len(series)))
    hidden = []
    for x in (truth := series.take(rows).compact()):
        is_copied = len(gappy) > 0 and rng.random() < _COPIED_SHARE
        mask = np.isnan(gappy[rng.integers(len(gappy))]) if is_copied else _invented(len(x), rng)
        hidden.append(_hidden(x, mask, rng))
    return Trials(Collection.of(hidden), truth, rows)
