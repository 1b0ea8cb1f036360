"""Guessing which references are near, from short vectors that sketch all views at once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import svd

from ..._engine.collection import Collection
from ..ranking import least_columns
from .views import Views, as_curves, on_grid, squared_distances, take

# These constants change results, if only for the few series whose nearest are missed.
# Curves are averaged down to these steps.
_STEPS = 32
# A sketch holds this many principal components, of this many references.
_COMPONENTS, _BASIS_ROWS = 64, 256


def _vectors(views: Views) -> list[np.ndarray]:
    def flat(view: np.ndarray) -> np.ndarray:
        short = (
            view
            if view.ndim == 2
            else as_curves(Collection.of_array(view), min(view.shape[1], _STEPS))
        )
        return short.reshape(len(view), -1)

    return [flat(view) for view in views.values()]


class Shortlists(NamedTuple):
    centers: list[np.ndarray]  # for each view
    bases: list[np.ndarray]
    sketches: np.ndarray  # of the references

    @classmethod
    def of(cls, views: Views, weights: np.ndarray) -> Shortlists:
        every = -(-len(views["values"]) // _BASIS_ROWS)
        parts = _vectors(take(views, slice(None, None, every)))
        centers = [np.median(part, axis=0) for part in parts]
        parts = [part - center for part, center in zip(parts, centers, strict=True)]
        units = np.array([np.median(np.linalg.norm(part, axis=1)) for part in parts])
        factors = np.sqrt(weights) / np.where(units > 0, units, np.inf)
        joined = np.hstack([part * factor for part, factor in zip(parts, factors, strict=True)])
        basis = svd(joined, full_matrices=False)[2][:_COMPONENTS].T
        bases = np.split(basis, np.cumsum([len(center) for center in centers])[:-1])
        bases = [one * factor for one, factor in zip(bases, factors, strict=True)]
        empty = cls(centers, bases, np.empty(0))
        return empty._replace(sketches=empty.sketch(views))

    def sketch(self, views: Views) -> np.ndarray:
        parts = zip(_vectors(views), self.centers, self.bases, strict=True)
        return on_grid(np.sum([(part - center) @ basis for part, center, basis in parts], axis=0))

    def choose(self, views: Views, count: int) -> np.ndarray:
        """Return, for each row of the views, the references with the nearest sketches."""
        return least_columns(squared_distances(self.sketch(views), self.sketches), count)
