"""A fitted clusterer's work on one chunk of rows, wherever that chunk lives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._algorithms.centers import Centers
from .._algorithms.gaps.from_centers import TemplateFiller
from .._boundary.series import Input, Reader, check_channels, check_range


@dataclass(frozen=True)
class Predictor:
    centers: Centers
    reader: Reader

    def read(self, chunk: Any, first_row: int = 0) -> Input:
        data = self.reader(chunk, first_row)
        shapes = self.centers.shapes
        check_channels("X", data.series.n_channels, "the training data", shapes.n_channels)
        bounds = shapes.values.min(), shapes.values.max(), data.low, data.high
        check_range(self.centers.metric.p, *map(float, bounds))
        return data

    def nearest(self, data: Input) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's label and loss."""
        return self.centers.nearest(data.series, data.gappy)

    def labels(self, data: Input) -> np.ndarray:
        return self.centers.nearest(data.series, data.gappy, exact_losses=False)[0].astype(np.int32)

    def losses(self, data: Input) -> np.ndarray:
        return self.nearest(data)[1]

    def distances(self, data: Input) -> np.ndarray:
        costs = self.centers.costs(data.series, data.gappy)
        return np.ascontiguousarray(self.centers.metric.root(costs).T)

    def filled(self, data: Input, filler: TemplateFiller | None) -> Any:
        values = data.series.values.copy()
        if filler is not None:  # otherwise the reader has refused any gap
            filler.fill_into(values, data.series.take(data.gappy), self.centers.n_jobs)
        return data.layout.restore(values)
