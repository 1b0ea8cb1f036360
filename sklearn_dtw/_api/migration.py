"""Bringing the state of a saved estimator up to date. Nothing else knows old formats."""

from typing import Any

# Format 1 is what version 0.2.0 wrote. It has no number.
FORMAT = 2

# For each class, the entries that format 1 lacks, with the values that it implied.
_ADDED_IN_FORMAT_2: dict[str, dict[str, Any]] = {
    "DTWKMeans": {"penalty": 0},
    "DTWKNeighborsTransformer": {"penalty": 0},
    "SeriesScaler": {"per_series": True},
}


def _from_format_1(name: str, state: dict[str, Any]) -> dict[str, Any]:
    state = _ADDED_IN_FORMAT_2.get(name, {}) | state
    is_fitted = "n_channels_" in state
    if is_fitted and name in ("DTWKMeans", "DTWKNeighborsTransformer"):
        state["penalty_"] = 0.0
    if is_fitted and name == "SeriesScaler":
        state |= {"mean_": None, "scale_": None}
    return state


def migrated(kind: type, state: dict[str, Any]) -> dict[str, Any]:
    """Return a saved state in today's format."""
    state = dict(state)
    number = state.pop("_format", 1)
    if number > FORMAT:
        raise ValueError(
            f"This {kind.__name__} was saved in format {number} by a later release of "
            f"sklearn_dtw, and this one reads formats up to {FORMAT}. Upgrade sklearn_dtw."
        )
    if number == 1:
        for base in kind.__mro__:  # a user's subclass needs what our class does
            state = _from_format_1(base.__name__, state)
    return state
