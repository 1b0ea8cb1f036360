"""Orders of series: by label, and a canonical one that frees a fit from the order of rows."""

import numpy as np

from .._kernels.ordering import sort_series
from .collection import Collection


def label_order(labels: np.ndarray, series: Collection | None = None) -> np.ndarray:
    """Return the stable order by label and, if there are series, then by their length."""
    if series is not None and not isinstance(by_length := series.by_length(), slice):
        return by_length[label_order(labels[by_length])]
    # NumPy sorts small integers by their digits, in linear time.
    return labels.astype(np.min_scalar_type(labels.max())).argsort(stable=True)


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
