"""Series with the values that were filled into their gaps."""

from typing import Any

import numpy as np

from .._boundary.parameters import check_count
from .._boundary.series import check_channels, read_series
from .._engine.collection import Collection
from ._panels import count_rows, get_panels
from ._sampling import sample_rows
from ._text import add_legend, read_names, set_title
from ._views import View, choose_views

_STYLES: dict[str, dict[str, Any]] = {
    "observed": {"color": "C0", "linewidth": 1.4, "zorder": 3},
    "filled": {"color": "C3", "linewidth": 2, "zorder": 2.5},
    "truth": {"color": "0.45", "linewidth": 1.2, "linestyle": "--"},
}


def _read_every_step(data: Any, name: str) -> Collection:
    # Trailing NaN stays: it was a gap if it got filled, and padding if it did not.
    return read_series(data, name, trailing_nan="missing", gap_advice=None).series


def _read_like(gappy: Collection, data: Any, name: str) -> Collection:
    series = _read_every_step(data, name)
    check_channels(name, series.n_channels, "X", gappy.n_channels)
    if not np.array_equal(series.lengths, gappy.lengths):
        raise ValueError(f"{name} must hold as many series as X, each of the same length as in X.")
    return series


def _rows_with_filling(gappy: Collection, filled: Collection) -> np.ndarray:
    was_filled = (np.isnan(gappy.values) & ~np.isnan(filled.values)).any(axis=1)
    rows = np.flatnonzero(np.logical_or.reduceat(was_filled, gappy.starts))
    if len(rows) == 0:
        raise ValueError(
            "No NaN in X has a value in filled, so there is nothing to draw. "
            "Pass the series with their gaps first, and the filled ones second."
        )
    return rows


def _across_gaps(series: np.ndarray, gappy: np.ndarray, view: View) -> np.ndarray:
    """Blank the series, but for the gaps and the step on either side that joins them up."""
    missing = np.pad(np.isnan(view.points(gappy)).any(axis=1), 1)
    shown = missing[:-2] | missing[1:-1] | missing[2:]
    return np.where(shown[:, None], series, np.nan)


def plot_filled_gaps(
    X: Any,
    filled: Any,
    *,
    truth: Any = None,
    ids: Any = None,
    max_series: int = 4,
    trajectory: bool = False,
    channels: Any = None,
    channel_names: Any = None,
    ax: Any = None,
) -> np.ndarray:
    """Draw series that had gaps, with the filled values in another colour.

    Parameters
    ----------
    X : array or list of series
        The series with their gaps. Rows in which nothing was filled are not drawn.
    filled : array or list of series
        The same series after a clusterer's ``fill_gaps``, :class:`~sklearn_dtw.DTWImputer`
        or any other method.
    truth : array or list of series, default=None
        The same series with their true values, which are drawn dashed across the gaps.
    ids : array-like of shape (n,), default=None
        A title for each series. By default, its row number.
    max_series : int, default=4
        The most series to draw. Every call draws the same sample.
    trajectory : bool, default=False
        Whether to draw two channels against each other.
    channels : int or list of int, default=None
        The channels to draw. By default, the first four.
    channel_names : list of str, default=None
        A name for each channel of the series.
    ax : Axes or array of Axes, default=None
        An Axes for each series and channel. No more series are drawn than they have room
        for, and spare Axes are left alone. By default, a new figure.

    Returns
    -------
    ndarray of Axes, of shape (n_drawn, n_columns)
        A column for each channel drawn, or one for a trajectory.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_dtw import DTWImputer
    >>> from sklearn_dtw.plot import plot_filled_gaps
    >>> X = [[0, 1, 2, 1, 0], [0, 1, np.nan, 1, 0]]
    >>> axes = plot_filled_gaps(X, DTWImputer().fit_transform(X), ids=["north", "south"])
    >>> axes[0, 0].get_title()
    'south'
    """
    limit = check_count("max_series", max_series)
    gappy = _read_every_step(X, "X")
    repairs = {"filled": _read_like(gappy, filled, "filled")}
    if truth is not None:
        repairs["truth"] = _read_like(gappy, truth, "truth")
    titles = read_names("ids", ids, len(gappy), "Row")
    views = choose_views(gappy.n_channels, trajectory, channels, channel_names)
    if ax is not None:
        limit = min(limit, count_rows(ax, views))
    rows = sample_rows(_rows_with_filling(gappy, repairs["filled"]), limit)

    needed = None if ax is None else np.ravel(ax)[: len(rows) * len(views)]
    panels = get_panels(needed, len(rows), views)
    for row, row_panels in zip(rows, panels, strict=True):
        for panel, view in zip(row_panels, views, strict=True):
            lines = [view.draw_one(panel, gappy[row], **_STYLES["observed"])]
            for name, series in repairs.items():
                bridges = _across_gaps(series[row], gappy[row], view)
                lines += panel.plot(*view.points(bridges).T, **_STYLES[name])
        set_title(row_panels[0], titles[row])
    add_legend(panels[0, 0], lines, ["observed", *repairs])
    return panels
