"""Finding the least entries in each row of a table."""

import numpy as np


def least_columns(table: np.ndarray, count: int) -> np.ndarray:
    """Return the columns of each row's `count` least entries, in rising order.

    The entries are float64, and none is negative. Of those that are equal but for their last
    few bits, the first comes first.
    """
    # Numbers sort several times as fast as their positions do. These sort like their bits, so
    # each one's column can take the place of its last bits, and is read back afterwards.
    last_bits = 2 ** table.shape[1].bit_length() - 1
    keys = table.view(np.int64) & (np.iinfo(np.int64).max - last_bits)
    keys |= np.arange(table.shape[1])
    keys.partition(min(count, table.shape[1]) - 1, axis=1)
    return np.sort(keys[:, :count], axis=1) & last_bits
