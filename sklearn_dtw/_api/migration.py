"""Bringing the state of a saved estimator up to date. Nothing else knows old formats."""

import math
from typing import Any

import numpy as np

from .._algorithms.gaps.closing import Closer
from .._algorithms.gaps.trust import NO_EVIDENCE, learned_trust

# Format 1 is what version 0.2.0 wrote. It has no number. Format 2 is that of 0.3.0.
FORMAT = 3

# For each class, the entries that format 1 lacks, with the values that it implied.
_ADDED_IN_FORMAT_2: dict[str, dict[str, Any]] = {
    "DTWKMeans": {"penalty": 0},
    "DTWKNeighborsTransformer": {"penalty": 0},
    "DTWImputer": {"min_value": None, "max_value": None},
    "SeriesScaler": {"per_series": True},
}
# The parameters that a sampler keeps as they were at its last batch.
SAMPLER_SETTINGS = (
    "n_clusters", "center_length", "p", "objective", "epsilon", "coreset_size", "sampling",
    "trailing_nan",
)  # fmt: skip
_OLD_N_INIT = {"DTWKMeans": 3, "DTWKLMedian": 8}


def _own_members(templates: np.ndarray) -> dict[str, np.ndarray]:
    """Format 1 kept no members of a cluster, so its template stands for them."""
    inside = ~np.isnan(templates[:, :, 0])
    series = {"values": templates[inside], "lengths": inside.sum(axis=1)}
    return series | {"gaps": np.empty(0, np.int64), "labels": np.arange(len(templates))}


def _from_format_1(name: str, state: dict[str, Any]) -> dict[str, Any]:
    """Add what the state lacks. A subclass that saves its own state has no number either."""
    added, is_fitted = dict(_ADDED_IN_FORMAT_2.get(name, {})), "n_channels_" in state
    if is_fitted and name in ("DTWKMeans", "DTWKNeighborsTransformer"):
        added["penalty_"] = 0.0
    if is_fitted and name == "SeriesScaler":
        added |= {"mean_": None, "scale_": None}
    if name in ("DTWKMeans", "DTWKLMedian"):
        # `n_init` counted starts, and not finished fits. Its default has become "auto".
        state["n_init"] = "auto" if state["n_init"] == _OLD_N_INIT[name] else state["n_init"]
        if is_fitted:
            added["center_length_"] = state["center_length"] or state["cluster_centers_"].shape[1]
            templates, added["_trust"] = state["templates_"], learned_trust(NO_EVIDENCE)
            added["_members"] = None if templates is None else _own_members(templates)
    if is_fitted and name == "DTWImputer":
        added |= {"_trust": learned_trust(NO_EVIDENCE), "_donor_gaps": np.empty(0, np.int64)}
    if is_fitted and name == "DTWCoresetSampler" and "_settings" not in state:
        added["_settings"] = {setting: state[setting] for setting in SAMPLER_SETTINGS}
        lengths = np.concatenate([summary[1] for summary in state["_levels"].values()])
        median = int(np.median(lengths)) if len(lengths) else 0
        added["center_length_"] = state["center_length"] or min(math.ceil(3 * median**0.5), median)
    return added | state


def _from_format_2(name: str, state: dict[str, Any]) -> dict[str, Any]:
    """These models closed their training series' gaps by straight lines, and go on doing so."""
    closer = Closer.by_lines()._asdict()
    if "n_channels_" in state and name in ("DTWAgglomerativeClustering", "DTWKMedoids"):
        return {"_closer": closer} | state
    if "n_channels_" in state and name == "GraphEstimator":
        saved = state["_saved_references"]
        return state | {
            "_saved_references": saved | {"viewer": {"closer": closer} | saved["viewer"]}
        }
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
    for migrate in (_from_format_1, _from_format_2)[number - 1 :]:
        for base in kind.__mro__:  # a user's subclass needs what our class does
            state = migrate(base.__name__, state)
    return state
