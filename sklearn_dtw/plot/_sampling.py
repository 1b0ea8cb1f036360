"""Picking the few series that a picture has room for."""

import numpy as np


def sample_rows(rows: np.ndarray, limit: int) -> np.ndarray:
    """Return at most `limit` of the rows, in order, and the same ones every time."""
    if len(rows) <= limit:
        return rows
    # Evenly spaced rows could fall in step with the data, and all be Mondays.
    return np.sort(np.random.default_rng(0).choice(rows, limit, replace=False))


def describe_sample(n_drawn: int, n_rows: int) -> str:
    return f"{n_rows:,} series" + (f", {n_drawn:,} drawn" if n_drawn < n_rows else "")
