"""The range of values that panels show. A few huge members must not flatten all the rest."""

from collections.abc import Sequence

import numpy as np

from .._algorithms.report.profile import Profile
from .._engine.collection import Collection

# Clusters get their own value axes if one for all would be this many times what one needs.
_MOST_SHARED_RANGE = 8
# Members stay in view up to this share of the bands' height above and below them.
_OVERSHOOT = 0.6
_MARGIN = 0.04


def _bounds(values: np.ndarray) -> np.ndarray:
    """Return the lowest and the highest value (2, n_channels)."""
    values = values.reshape(-1, values.shape[-1])
    return np.array([np.nanmin(values, axis=0), np.nanmax(values, axis=0)])


def extent_of(groups: Sequence[Collection]) -> np.ndarray:
    """Return each channel's range over all series."""
    return np.ptp(_bounds(np.concatenate([one for group in groups for one in group])), axis=0)


def _with_bands(profiles: Sequence[Profile | None]) -> np.ndarray:
    return np.array([_bounds(np.stack([one.curve, *one.bands])) for one in profiles if one])


def suit_one_scale(profiles: Sequence[Profile | None]) -> bool:
    """Tell whether every profile that varies would still be seen to, on a shared axis."""
    if not any(profiles):
        return True
    bounds = _with_bands(profiles)
    own, shared = np.ptp(bounds, axis=1), np.ptp(bounds, axis=(0, 1))
    return bool(((own == 0) | (shared <= _MOST_SHARED_RANGE * own)).all())


def zoom_to_profiles(panels: np.ndarray, profiles: Sequence[Profile | None], channel: int) -> None:
    """Limit the shared value axis of some panels to their bands and a little more."""
    if not any(profiles):
        return
    bounds = _with_bands(profiles)[:, :, channel]
    if room := _OVERSHOOT * np.ptp(bounds):
        bottom = max(min(panel.dataLim.y0 for panel in panels), bounds.min() - room)
        top = min(max(panel.dataLim.y1 for panel in panels), bounds.max() + room)
        panels[0].set_ylim(bottom - _MARGIN * (top - bottom), top + _MARGIN * (top - bottom))
