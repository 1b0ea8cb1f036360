"""Choosing the member that stands for each cluster."""

import numpy as np


def nearest_members(labels: np.ndarray, losses: np.ndarray, k: int) -> np.ndarray:
    """Return each cluster's first row of least loss, or -1 if none has a finite loss."""
    least, rows = np.full(k, np.inf), np.full(k, len(labels))
    np.minimum.at(least, labels, losses)
    winners = np.flatnonzero(losses == least[labels])
    np.minimum.at(rows, labels[winners], winners)
    return np.where(least < np.inf, rows, -1)
