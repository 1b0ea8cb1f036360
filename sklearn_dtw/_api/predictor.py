"""A fitted clusterer's work on one block of rows, wherever that block lives."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._algorithms.centers import Centers
from .._boundary.series import Input, Reader, check_channels, check_range


class Tally(NamedTuple):
    """What the training rows say of a set of centres."""

    labels: np.ndarray
    inertia: float
    # For each cluster, the loss and row of its nearest member; infinite without one.
    medoid_losses: np.ndarray
    medoid_rows: np.ndarray

    @classmethod
    def of(
        cls, labels: np.ndarray, losses: np.ndarray, weights: np.ndarray, k: int, first_row: int
    ) -> "Tally":
        eligible = np.where(weights > 0, losses, np.inf)
        least, rows = np.full(k, np.inf), np.full(k, len(labels))
        np.minimum.at(least, labels, eligible)
        winners = np.flatnonzero(eligible == least[labels])
        np.minimum.at(rows, labels[winners], winners)
        inertia = float((weights * losses).sum())
        return cls(labels.astype(np.int32), inertia, least, rows + first_row)

    @classmethod
    def join(cls, parts: list["Tally"]) -> "Tally":
        labels, inertias, losses, rows = zip(*parts, strict=True)
        best = np.argmin(losses, axis=0), np.arange(len(losses[0]))
        return cls(
            np.concatenate(labels), sum(inertias), np.array(losses)[best], np.array(rows)[best]
        )


@dataclass(frozen=True)
class Predictor:
    centers: Centers
    reader: Reader

    def read(self, block: Any, first_row: int = 0) -> Input:
        data = self.reader(block, first_row)
        shapes = self.centers.shapes
        check_channels("X", data.series.n_channels, "the training data", shapes.n_channels)
        bounds = shapes.values.min(), shapes.values.max(), data.low, data.high
        check_range(self.centers.metric.p, *map(float, bounds))
        return data

    def nearest(self, data: Input) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's label and loss."""
        return self.centers.nearest(data.series, data.gappy)

    def labels(self, data: Input) -> np.ndarray:
        return self.nearest(data)[0].astype(np.int32)

    def losses(self, data: Input) -> np.ndarray:
        return self.nearest(data)[1]

    def distances(self, data: Input) -> np.ndarray:
        costs = self.centers.costs(data.series, data.gappy)
        return np.ascontiguousarray(self.centers.metric.root(costs).T)

    def filled(self, data: Input) -> Any:
        values = data.series.values.copy()
        self.centers.fill_into(values, data.series.take(data.gappy))
        return data.layout.restore(values)
