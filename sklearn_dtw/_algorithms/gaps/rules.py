"""What every training series obeys, and what a filling must therefore obey too."""

from typing import Any, NamedTuple

import numpy as np

from ..._engine.collection import Collection


def _kept_rising(filled: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Hold each gap between its edges, and level out the falls that remain."""
    before, after = np.fmax.accumulate(x, axis=1), np.fmin.accumulate(x[:, ::-1], axis=1)[:, ::-1]
    held = np.fmin(np.fmax(filled, before), after)
    lowest_ahead = np.minimum.accumulate(held[:, ::-1], axis=1)[:, ::-1]
    falls = (x < before).any(axis=1, keepdims=True)
    return np.where(falls, filled, (np.maximum.accumulate(held, axis=1) + lowest_ahead) / 2)


class Rules(NamedTuple):
    """Arrays (2, channels): the first row is about the values, the second about their negatives."""

    least: np.ndarray
    never_falls: np.ndarray
    bounds: np.ndarray  # the user's lower bounds, which replace the rule of sign; NaN is none

    @classmethod
    def of(cls, series: Collection, low: Any = np.nan, high: Any = np.nan) -> "Rules":
        """Find the rules that all of some series without gaps keep."""
        packed = series.compact()
        changes = np.diff(packed.values, axis=0)
        changes[packed.starts[1:] - 1] = 0
        least = np.array([packed.values.min(axis=0), -packed.values.max(axis=0)])
        never_falls = np.array([(changes >= 0).all(axis=0), (changes <= 0).all(axis=0)])
        return cls(least, never_falls, np.reshape(np.broadcast_arrays(low, -high), (2, -1)))

    def enforced(self, filled: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Correct fillings (series, step, channel). A series that breaks a rule is free of it."""
        for sign, least, never_falls, bound in zip((1, -1), *self, strict=True):
            filled, seen = sign * filled, sign * x
            if never_falls.any():
                filled = np.where(never_falls, _kept_rising(filled, seen), filled)
            # Half the least value is zero for counts, and leaves a price its logarithm.
            floor = np.minimum(least, np.nanmin(seen, axis=1, keepdims=True)) / 2
            filled = sign * np.fmax(filled, np.where(np.isnan(bound) & (floor >= 0), floor, np.nan))
        return np.fmin(np.fmax(filled, self.bounds[0]), -self.bounds[1])
