"""Labelled series, and the search for those that are nearest to others in all views."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._engine.collection import Collection
from ..._engine.metric import Metric
from ..._engine.parallel import PAIR_CELLS, map_large_chunks
from ..gaps.closing import Closer
from ..ranking import least_columns
from .neighborhoods import Neighborhood, local_scales, neighborhoods
from .shortlists import Shortlists
from .views import Viewer, Views, chosen_distances, distances, take

# These constants change results.
# A view's weight is its leave-one-out accuracy to this power. From 4 to 8 do equally well.
_ACCURACY_POWER = 8
# A neighbour's vote is its distance to minus this power: one 9% farther has half a vote.
_VOTE_POWER = 8
# Weights and scales are learned from at most this many series, which keeps a fit linear.
_MOST_TUNING_ROWS = 2000
# A quick search measures this many references.
_SHORTLIST = 32
# Any other search ranks all references in float32, and measures the nearest again with this many
# more. Its result is exact unless more than these agree with the last one to six digits.
_RUNNERS_UP = 3


def view_weights(neighborhoods: Sequence[Neighborhood], codes: np.ndarray) -> np.ndarray:
    """Weigh each view by how often a series' nearest other series has its label."""
    hits = np.array([np.sum(codes[one.neighbors[:, 0]] == codes) + 1 for one in neighborhoods])
    varies = np.array([np.isfinite(one.scales[0]) for one in neighborhoods])
    hits = hits * varies if varies.any() else hits
    weights = (hits / hits.max()) ** _ACCURACY_POWER
    return weights / weights.sum()


def vote_shares(nearest: np.ndarray) -> np.ndarray:
    """Return each neighbour's share of the vote. Those at distance zero share all of it."""
    ratios = np.divide(nearest[:, :1], nearest, out=np.ones_like(nearest), where=nearest > 0)
    votes = ratios**_VOTE_POWER
    return votes / votes.sum(axis=1, keepdims=True)


def tally(shares: np.ndarray, codes: np.ndarray, n_classes: int) -> np.ndarray:
    """Add up the neighbours' shares (n, count) by their classes."""
    bins = codes + n_classes * np.arange(len(codes))[:, None]
    return np.bincount(bins.ravel(), shares.ravel(), len(codes) * n_classes).reshape(-1, n_classes)


def tuning_rows(n: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(n)[:_MOST_TUNING_ROWS])


class References(NamedTuple):
    """The distance to a reference is a weighted sum of its scaled distances in the views."""

    viewer: Viewer
    views: Views
    weights: np.ndarray  # of the views
    scales: np.ndarray  # (n_views, n_references)

    @classmethod
    def tuned(
        cls,
        viewer: Viewer,
        views: Views,
        codes: np.ndarray,
        n_jobs: int | None,
        advance: Callable[[int], Any],
    ) -> References:
        """Learn the weights and scales from series of known classes."""
        rows, metric = tuning_rows(len(codes)), viewer.metric
        sample, rest = take(views, rows), np.setdiff1d(np.arange(len(codes)), rows)
        # Users see these scales in the distances, so they get all digits.
        found = neighborhoods(sample, metric, 1, n_jobs, advance, np.float64)
        scales = np.empty((len(views), len(codes)))
        scales[:, rows] = [one.scales for one in found]
        for start in range(0, len(rest), len(rows)):
            part = rest[start : start + len(rows)]
            scales[:, part] = [
                local_scales(distances(view[part], sample[name], metric, n_jobs, advance), n_jobs)
                for name, view in views.items()
            ]
        return cls(viewer, views, view_weights(found, codes[rows]), scales)

    def saved(self) -> dict[str, Any]:
        """Return the state in builtins and arrays, from which `restored` rebuilds it."""
        settings = "p", "radius", "fraction", "penalty"
        metric = {name: getattr(self.viewer.metric, name) for name in settings}
        parts = {"metric": metric, "closer": self.viewer.closer._asdict()}
        return {**self._asdict(), "viewer": self.viewer._asdict() | parts}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> References:
        saved = state["viewer"]
        parts = {"metric": Metric(**saved["metric"]), "closer": Closer(**saved["closer"])}
        return cls(**state)._replace(viewer=Viewer(**saved | parts))

    def _factors(self) -> np.ndarray:
        """Return what each view's distance to each reference is multiplied by."""
        typical = np.median(self.scales, axis=1, keepdims=True)
        return self.weights[:, None] / np.sqrt(self.scales) / np.sqrt(typical)

    def nearest(
        self, series: Collection, count: int, n_jobs: int | None, quick: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the distances to each series' nearest references, and those references.

        A `quick` search only measures a shortlist, so it may miss some.
        """
        factors, metric = self._factors(), self.viewer.metric
        n_references = factors.shape[1]
        n_measured = min(_SHORTLIST, n_references) if quick else n_references
        shortlists = Shortlists.of(self.views, self.weights) if quick else None

        def shortlist(views: Views) -> np.ndarray:
            if shortlists is not None:
                return shortlists.choose(views, n_measured)
            pairs = zip(views.values(), self.views.values(), factors, strict=True)
            table: Any = sum(
                distances(a, b, metric, 1, precision=np.float32) * f for a, b, f in pairs
            )
            return least_columns(table, count + _RUNNERS_UP)

        def search(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            views = self.viewer.views(series.take(rows), 1)
            pairs = zip(views.values(), self.views.values(), factors, strict=True)
            chosen = np.sort(shortlist(views), axis=1)  # of tied references, the first wins
            table = _tied(
                sum(chosen_distances(a, b, chosen, metric) * f[chosen] for a, b, f in pairs)
            )
            nearest = np.arange(len(table))[:, None], least_columns(table, count)
            return table[nearest], chosen[nearest]

        cells = self.viewer.cells(series.n_channels) * n_measured + PAIR_CELLS * n_references
        parts = map_large_chunks(search, np.full(len(series), cells), n_jobs)
        nearest, references = map(np.concatenate, zip(*parts, strict=True))
        return nearest, references


def _tied(table: Any) -> np.ndarray:
    """Round distances, so that those which tie still do in other units."""
    mantissas, exponents = np.frexp(table)
    return np.ldexp(mantissas.astype(np.float32).astype(np.float64), exponents)
