"""Closing the gaps of packed series, by straight lines or along guides."""

from dataclasses import replace

import numpy as np

from ..._kernels.gaps import bridging
from ..collection import Collection, frozen, starts_of
from ..scaling import variances

# This changes results: how much a term that involves a gap counts in fitting a residual's model.
_GAP_WEIGHT = 0.02


def interpolated(series: Collection) -> Collection:
    """Return the series with straight lines across their gaps, which they remember."""
    filled = np.empty_like(series.values)
    bridging.interpolate(frozen(series.values), series.starts, series.lengths, filled)
    return Collection(filled, series.starts, series.lengths, observed=series.values)


def comparable(series: Collection) -> Collection:
    """Return the series without gaps, for distances between all pairs of them.

    Each row is closed from its own values alone. Series without gaps are not copied.
    """
    return interpolated(series) if np.isnan(series.values).any() else series


def gap_places(series: Collection) -> np.ndarray:
    """Return where filled series had gaps, as flat positions in their values end to end."""
    return np.flatnonzero(np.isnan(series.unfilled().compact().values))


def remembering(values: np.ndarray, lengths: np.ndarray, places: np.ndarray) -> Collection:
    """Pack filled series that lie end to end, given their `gap_places`."""
    series, observed = Collection.end_to_end(np.array(values), np.array(lengths)), np.array(values)
    observed.flat[places] = np.nan
    return replace(series, observed=observed)


def deviations(series: Collection) -> np.ndarray:
    """Return the standard deviation (series, channel) of the observed values."""
    columns = (np.ascontiguousarray(one[:, None]) for one in series.values.T)
    channels = (Collection(one, series.starts, series.lengths) for one in columns)
    return np.sqrt(np.column_stack([variances(channel) for channel in channels]))


def _likeliest(residuals: Collection, gaps: np.ndarray) -> np.ndarray:
    """Return what each one-channel series' autoregressive model expects at the flat `gaps`."""
    values, lines = residuals.values.ravel(), interpolated(residuals).values.ravel()
    bounds, lags = np.append(residuals.starts, len(values)), np.arange(bridging.ORDER + 1)
    weights, taps = np.ones(len(values)), np.zeros((len(residuals), 2 * len(lags)))
    weights[gaps], taps[:, 0] = _GAP_WEIGHT, 1
    bridging.fit_taps(bounds, lines, lines.copy(), weights, taps)
    models = taps.take(lags[:, None] + lags, axis=1)
    models *= taps[:, lags, None]
    band, out = np.zeros((len(gaps), len(lags))), np.zeros(len(gaps) + bridging.ORDER)
    bridging.expect_gaps(bounds, values, gaps, models.cumsum(axis=1), band, out)
    return out[: len(gaps)]


def bridged(series: Collection, guides: np.ndarray) -> Collection:
    """Fill the series along guides that lie end to end, and are bent to meet the gaps' edges.

    A gap gets the guide, plus the mean residual, plus the likeliest departure from that mean.
    """
    # Each channel of each series is handled as a series of its own.
    filled, lengths = series.compact().values, np.tile(series.lengths, series.n_channels)
    residuals, starts = (filled - guides).T.ravel(), starts_of(lengths)
    gaps = np.flatnonzero(np.isnan(residuals))
    n_gaps = np.diff(np.searchsorted(gaps, starts), append=len(gaps))
    residuals[gaps] = 0
    means = np.add.reduceat(residuals, starts) / (lengths - n_gaps)
    residuals -= means.repeat(lengths)
    residuals[gaps] = np.nan
    bends = means.repeat(n_gaps) + _likeliest(Collection(residuals[:, None], starts, lengths), gaps)
    filled.T.flat[gaps] = guides.T.flat[gaps] + bends
    return Collection.end_to_end(filled, series.lengths)
