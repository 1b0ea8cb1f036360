"""Data sets from a folder, generated ones in their place, and published figures."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np


class DataSet(NamedTuple):
    name: str
    X: np.ndarray  # (n, length, channels), with trailing NaN as padding
    y: np.ndarray
    n_train: int

    @property
    def k(self):
        return len(np.unique(self.y))


def warp(X, rng):
    """Give each row of (n, length) a random time warp of five linear pieces."""
    grid, knots = np.linspace(0, 1, X.shape[1]), np.linspace(0, 1, 6)
    paces = np.cumsum(rng.uniform(0.6, 1.4, (len(X), 5)), axis=1)
    times = (np.interp(grid, knots, [0, *pace / pace[-1]]) for pace in paces)
    return np.array([np.interp(time, grid, x) for time, x in zip(times, X, strict=True)])


def classes(n, length, k=8, seed=0, n_channels=1):
    """Return noisy, warped copies (n, length, channels) of k fixed shapes, and labels."""
    shapes = np.random.default_rng(k).standard_normal((k, 8, n_channels))
    rng, grid = np.random.default_rng(seed), np.linspace(0, 1, length)
    y, X = rng.integers(k, size=n), np.empty((n, length, n_channels))
    for first in range(0, n, 5000):
        labels = y[first : first + 5000, None]
        times = 6.999 * grid ** rng.uniform(0.7, 1.4, labels.shape)
        knot, share = times.astype(int), (times % 1)[:, :, None]
        clean = shapes[labels, knot] * (1 - share) + shapes[labels, knot + 1] * share
        X[first : first + 5000] = clean + 0.15 * rng.standard_normal(clean.shape)
    return X, y


def walks(n, length, n_channels=1, seed=0):
    return np.random.default_rng(seed).standard_normal((n, length, n_channels)).cumsum(axis=1)


def unpadded(X):
    return [x[~np.isnan(x).all(axis=1)] for x in X]


@dataclass(frozen=True)
class Sources:
    data: Path | None
    reference: Path | None

    def sets(self, names):
        """Return the named sets, else any that the folder holds, else generated ones."""
        paths = {path.stem: path for path in sorted(self.data.glob("*.npz"))} if self.data else {}
        found = [self._load(paths[name]) for name in names if name in paths]
        found = found or [self._load(path) for path in paths.values()]
        shapes = (1000, 24, 2), (600, 128, 5), (200, 300, 4)
        return found or [
            DataSet(f"generated_{length}", *classes(n, length, k), n // 2)
            for n, length, k in shapes
        ]

    @staticmethod
    def _load(path):
        with np.load(path) as file:
            X, y = file["X"].astype(np.float64), file["y"]
            n_train = int(file["n_train"]) if "n_train" in file else len(y) // 2
        return DataSet(path.stem, X.reshape(*X.shape[:2], -1), y, n_train)

    def figures(self, file_name, data_set):
        """Return a file's rows for one data set; none without a reference folder."""
        if self.reference is None:
            return []
        with open(self.reference / file_name, newline="") as file:
            return [row for row in csv.DictReader(file) if row["dataset"] == data_set]
