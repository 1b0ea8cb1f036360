"""A coreset with its weights."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.ticker import LogLocator, NullFormatter

from .._api.sampler import DTWCoresetSampler
from .._boundary.parameters import check_count
from .._boundary.series import read_series
from ._panels import get_panels
from ._sampling import describe_sample, sample_rows
from ._text import set_title
from ._views import choose_views

# Heavy is dark. The palest end is cut, since it is lost on white.
_COLORS = ListedColormap(colormaps["viridis"](np.linspace(0.88, 0, 256)))
_THINNEST, _THICKEST = 0.7, 2.0
# The scale spans at least this ratio, so that near-equal weights look alike.
_LEAST_RATIO = 4


def _weight_scale(weights: np.ndarray) -> ScalarMappable:
    low, high = weights.min(), weights.max()
    margin = np.sqrt(max(1, _LEAST_RATIO * low / high))
    return ScalarMappable(LogNorm(low / margin, high * margin), _COLORS)


def _add_colorbar(panels: np.ndarray, scale: ScalarMappable) -> None:
    low, high = np.array(scale.get_clim())
    # Over three powers of ten, ticks between the powers would crowd the bar.
    ticks = LogLocator(subs=(1, 2, 5)) if high < 1000 * low else None
    bar = panels[0].figure.colorbar(scale, ax=panels, label="weight", ticks=ticks, format="%g")
    bar.ax.yaxis.set_minor_formatter(NullFormatter())


def plot_coreset(
    sampler: DTWCoresetSampler,
    *,
    max_series: int = 200,
    trajectory: bool = False,
    channels: Any = None,
    channel_names: Any = None,
    ax: Any = None,
) -> np.ndarray:
    """Draw a coreset, with darker and thicker lines for heavier series.

    A series' weight is about the number of rows that it stands for.

    Parameters
    ----------
    sampler : DTWCoresetSampler
        A fitted sampler. Of a Pipeline, pass that step.
    max_series : int, default=200
        The most series to draw. Every call draws the same sample.
    trajectory : bool, default=False
        Whether to draw two channels against each other.
    channels : int or list of int, default=None
        The channels to draw. By default, the first four.
    channel_names : list of str, default=None
        A name for each channel of the series.
    ax : Axes or array of Axes, default=None
        An Axes for each channel drawn. By default, a new figure.

    Returns
    -------
    ndarray of Axes, of shape (1, n_columns)
        A column for each channel drawn, or one for a trajectory.

    Examples
    --------
    >>> from sklearn_dtw import DTWCoresetSampler
    >>> from sklearn_dtw.datasets import make_peaks
    >>> from sklearn_dtw.plot import plot_coreset
    >>> X, _ = make_peaks(200, random_state=0)
    >>> plot_coreset(DTWCoresetSampler(2, coreset_size=20, random_state=0).fit(X)).shape
    (1, 1)
    """
    limit = check_count("max_series", max_series)
    if not isinstance(sampler, DTWCoresetSampler):
        raise TypeError(
            f"sampler must be a fitted DTWCoresetSampler; got {type(sampler).__name__}. "
            "Of a Pipeline, pass that step, as in pipeline[0]."
        )
    series = read_series(sampler.coreset_, gap_advice=None).series
    weights = sampler.sample_weight_
    views = choose_views(series.n_channels, trajectory, channels, channel_names)
    rows = sample_rows(np.arange(len(series)), limit)
    rows = rows[np.argsort(weights[rows], kind="stable")]  # the heaviest end up on top
    scale = _weight_scale(weights)
    colors = scale.to_rgba(weights[rows])
    widths = np.interp(np.asarray(scale.norm(weights[rows])), (0, 1), (_THINNEST, _THICKEST))

    panels = get_panels(ax, 1, views)
    for panel, view in zip(panels[0], views, strict=True):
        view.draw_many(panel, series.take(rows), colors=colors, linewidths=widths)
    _add_colorbar(panels[0], scale)
    size = describe_sample(len(rows), len(series))
    set_title(panels[0, 0], f"Coreset of {sampler.n_samples_seen_:,} rows: {size}")
    return panels
