"""A canonical order for series, so that a fit does not depend on the order of rows."""

import numpy as np

from .._kernels.ordering import sort_series
from .collection import Collection


def distinct_series(series: Collection) -> tuple[np.ndarray, np.ndarray]:
    """Return one row for each distinct series in order of value, and each row's group."""
    heads = series.values[series.starts, 0]
    order = np.argsort(heads)
    is_new = np.ones(len(series), dtype=bool)
    heads = heads[order]
    if not (heads[:-1] < heads[1:]).all():
        sort_series(series.packed, series.n_channels, order, np.empty_like(order), is_new)
    groups = np.empty_like(order)
    groups[order] = np.cumsum(is_new) - 1
    return order[is_new], groups
