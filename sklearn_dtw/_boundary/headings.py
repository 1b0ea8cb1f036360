"""What column headings say about a table: stray columns, and columns out of order."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

Headings = tuple[str, ...]

_KEY_HEADING = re.compile(r"(.*[ _])?id|index|level_#|unnamed: #|__index_level_#__|label|class")
# So many columns with one pattern of heading are time steps, and make another stand out.
_FEWEST_STEPS, _MOST_KEYS = 6, 3


def column_labels(data: Any) -> Sequence[Any]:
    """Return the labels of a pandas, polars or Arrow table; other data has none."""
    if len(getattr(data, "shape", ())) != 2:
        return ()
    return data.column_names if hasattr(data, "num_rows") else getattr(data, "columns", ())


def headings_of(data: Any) -> Headings:
    return tuple(map(str, column_labels(data)))


def check_order(name: str, headings: Headings, other: str, expected: Headings) -> None:
    """Refuse the same columns in another order, since they are matched by position."""
    if headings != expected and sorted(headings) == sorted(expected):
        pairs = zip(headings, expected, strict=True)
        found, wanted = next(pair for pair in pairs if pair[0] != pair[1])
        raise ValueError(
            f"{name} has the columns of {other} in another order: {found!r} stands in the "
            f"place of {wanted!r}. Select them in one order, as in frame[columns]. If the "
            "order is meant, pass arrays."
        )


def _is_whole(values: np.ndarray) -> bool:
    return not (np.floor(values) < values).any()


def check_no_key_column(headings: Headings, table: np.ndarray, name: str) -> None:
    """Refuse an id or a class among the columns of a table that has a series in each row."""
    patterns = re.sub(r"\d+", "#", "\0".join(headings)).lower().split("\0")
    counts = Counter(patterns)
    are_steps = max(counts.values()) >= max(_FEWEST_STEPS, len(patterns) - _MOST_KEYS)
    for pattern in [pattern for pattern, count in counts.items() if count <= _MOST_KEYS]:
        column = patterns.index(pattern)
        values = table[:, column]
        if not (_is_whole(values) and np.fmin.reduce(values) < np.fmax.reduce(values)):
            continue
        message = (
            f"Column {headings[column]!r} of {name} looks like an id or a class, but every "
            "column is read as a time step. Drop it or make it the index. If it is a step, "
            f"pass numpy.asarray({name})."
        )
        if _KEY_HEADING.fullmatch(pattern):
            raise ValueError(message)
        if are_steps and "#" not in pattern and not _is_whole(table):
            warnings.warn(message, UserWarning, stacklevel=6)
