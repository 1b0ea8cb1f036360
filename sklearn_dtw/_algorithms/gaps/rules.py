"""What every training series obeys, and what a filling must therefore obey too."""

from typing import Any, NamedTuple

import numpy as np

from ..._engine.collection import Collection


def _kept_rising(filled: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Hold each gap between its edges, and level out the falls that remain."""
    before, after = np.fmax.accumulate(x, axis=1), np.fmin.accumulate(x[:, ::-1], axis=1)[:, ::-1]
    filled = np.fmin(np.fmax(filled, before), after)
    lowest_ahead = np.minimum.accumulate(filled[:, ::-1], axis=1)[:, ::-1]
    return (np.maximum.accumulate(filled, axis=1) + lowest_ahead) / 2


class Rules(NamedTuple):
    """For each channel, whether its values (row 0) or their negatives (row 1) keep a rule."""

    never_negative: np.ndarray
    never_falling: np.ndarray
    # The user's bound on the same values, which replaces the one at zero. NaN is none.
    least: np.ndarray

    @classmethod
    def of(cls, series: Collection, low: Any = np.nan, high: Any = np.nan) -> "Rules":
        """Find the rules that all of some series without gaps keep."""
        packed = series.compact()
        changes = np.diff(packed.values, axis=0)
        changes[packed.starts[1:] - 1] = 0
        never_negative, never_falling = (
            np.array([(one >= 0).all(axis=0), (one <= 0).all(axis=0)])
            for one in (packed.values, changes)
        )
        return cls(
            never_negative, never_falling, np.reshape(np.broadcast_arrays(low, -high), (2, -1))
        )

    def enforced(self, filled: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Correct fillings (series, step, channel). A series that breaks a rule is free of it."""
        for sign, keeps in zip((1, -1), self.never_falling, strict=True):
            if keeps.any():
                falls = (sign * x < np.fmax.accumulate(sign * x, axis=1)).any(axis=1, keepdims=True)
                filled = np.where(
                    keeps & ~falls, sign * _kept_rising(sign * filled, sign * x), filled
                )
        at_zero = [
            np.where(
                keeps & np.isnan(least) & ~(sign * x < 0).any(axis=1, keepdims=True), 0, np.nan
            )
            for sign, keeps, least in zip((1, -1), self.never_negative, self.least, strict=True)
        ]
        filled = np.fmin(np.fmax(filled, at_zero[0]), at_zero[1])
        return np.fmin(np.fmax(filled, self.least[0]), -self.least[1])
