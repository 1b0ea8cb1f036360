"""Finding the columns of a long table, and choosing those that become channels."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def find_column(frame: pd.DataFrame, label: Hashable) -> pd.Series | pd.Index:
    """Look a label up among the columns, then among the index levels."""
    if not isinstance(label, Hashable):
        raise TypeError(
            f"Expected one column label, got a {type(label).__name__}. To make one "
            "id from several columns, use frame.groupby(columns).ngroup()."
        )
    if label in frame.columns:
        column = frame[label]
        if column.ndim > 1:
            raise ValueError(f"Several columns are named {label!r}; rename them.")
        return column
    levels = [name for name in frame.index.names if name is not None]
    if label in levels:
        return frame.index.get_level_values(label)
    raise ValueError(
        f"The table has no column {label!r}; it has {[*levels, *frame.columns]}. "
        "Check the spelling or, if these are not the file's headings, the sep and "
        "skiprows arguments of pandas.read_csv."
    )


def value_labels(frame: pd.DataFrame, values: Any, keys: list[Hashable]) -> list:
    """List the columns that become channels."""
    from pandas.api.types import is_list_like

    if values is None:
        labels = []
        for label, column in frame.items():
            if label in keys:
                continue
            if not re.fullmatch(r"Unnamed: \d+(\.\d+)?", str(label)):
                labels.append(label)
            # An empty one comes from a separator at the end of each line.
            elif column.notna().any():
                raise ValueError(
                    f"Column {label!r} has no heading and is probably a saved row "
                    "index. Pass index_col=0 to pandas.read_csv, or name the "
                    "columns to use with values=[...]."
                )
    elif is_list_like(values) and not (isinstance(values, tuple) and values in frame):
        labels = list(values)
    else:
        labels = [values]
    if not labels:
        raise ValueError(f"There is no value column: one is needed besides {keys}.")
    return labels
