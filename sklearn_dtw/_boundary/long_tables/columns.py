"""Finding the columns of a long table, and choosing those that become channels."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from ..arrays import as_frame, is_a

if TYPE_CHECKING:
    import pandas as pd


def as_pandas(frame: Any) -> pd.DataFrame:
    """Return a long table of any library in pandas, whose calendar the times need."""
    if is_a(frame, "pandas", "DataFrame"):
        return frame
    if (table := as_frame(frame, "frame")) is None:
        raise TypeError(
            f"frame must be a pandas, polars or Arrow table, got {type(frame).__name__}. Read a "
            "file with pandas.read_csv; convert a pandas Series with to_frame(), a lazy table "
            "with collect(), and xarray data with to_dataframe()."
        )
    return table.to_pandas()


def find_column(frame: pd.DataFrame, label: Hashable) -> pd.Series:
    """Look a label up among the columns, then among the index levels."""
    import pandas as pd

    if not isinstance(label, Hashable):
        raise TypeError(f"Expected one column label, got a {type(label).__name__}.")
    if label in frame.columns:
        column = frame[label]
        if column.ndim > 1:
            raise ValueError(f"Several columns are named {label!r}; rename them.")
        return _without_arrow(column)
    levels = [name for name in frame.index.names if name is not None]
    if label in levels:
        return _without_arrow(pd.Series(frame.index.get_level_values(label)))
    raise ValueError(
        f"The table has no column {label!r}; it has {[*levels, *frame.columns]}. "
        "Check the spelling or, if these are not the file's headings, the sep and "
        "skiprows arguments of pandas.read_csv."
    )


def _without_arrow(column: pd.Series) -> pd.Series:
    """Convert an Arrow column, whose periods pandas reads as numbers and NaN as an entry."""
    import pandas as pd

    # Integers stay as they are, since an empty entry would round them to floats.
    if not isinstance(column.dtype, pd.ArrowDtype) or column.dtype.kind in "iu":
        return column
    import pyarrow

    return pyarrow.array(column).to_pandas().rename(column.name)


def value_labels(frame: pd.DataFrame, values: Any, keys: list[Hashable]) -> list:
    """List the columns that become channels."""
    from pandas.api.types import is_list_like

    if values is None:
        labels = _other_labels(frame, keys)
    elif isinstance(values, set | frozenset):
        labels = sorted(values, key=str)  # a set's own order changes from run to run
    elif is_list_like(values) and not (isinstance(values, tuple) and values in frame):
        labels = list(values)
    else:
        labels = [values]
    if not labels:
        raise ValueError(f"There is no value column: one is needed besides {keys}.")
    return labels


def _other_labels(frame: pd.DataFrame, keys: list[Hashable]) -> list:
    """List the columns that have a heading, other than the id and the time."""
    labels = []
    for label, column in frame.items():
        # Under several rows of headings, pandas pads the label "id" to ("id", "").
        is_padded = isinstance(label, tuple) and set(label[1:]) == {""}
        heading = label[0] if is_padded else label
        if label in keys or heading in keys:
            continue
        if not re.fullmatch(r"Unnamed: \d+(\.\d+)?", str(heading)):
            labels.append(heading)
        # An empty one comes from a separator at the end of each line.
        elif column.notna().any():
            raise ValueError(
                f"Column {label!r} has no heading and is probably a saved row index. Pass "
                "index_col=0 to pandas.read_csv, or name the columns to use with values=[...]."
            )
    return labels
