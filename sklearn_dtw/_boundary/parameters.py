"""Checks of settings and weights. Each returns the value in its plain form."""

import math
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .._algorithms.job import Effort, Job
from .._engine.metric import Metric
from .._warnings import warn
from .arrays import as_floats, is_missing

# A radius that no series reaches, and that the kernels' integers can hold.
_MAX_RADIUS = 2**40
# Leaves room for any cost that `check_range` lets through.
_MAX_WEIGHT = 1e30
# The largest cost of one step that `check_range` lets through.
_MAX_PENALTY = 1e250
# Nothing beside the largest weight, and small enough to underflow in products.
_NEGLIGIBLE_WEIGHT = 1e-100
# A coreset with fewer distinct series than this for each cluster gets a warning.
_FEWEST_CORESET_ROWS = 5


def _is_a(kind: type, value: Any) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _refuse(name: str, value: Any, allowed: str) -> ValueError:
    return ValueError(f"{name} must be {allowed}; got {value!r}.")


def check_count(name: str, value: Any, minimum: int = 1) -> int:
    if not _is_a(Integral, value) or value < minimum:
        raise _refuse(name, value, f"an integer of at least {minimum}")
    return int(value)


def check_count_or(other: str | None, name: str, value: Any) -> int | None:
    """Check a count that may also be `other`, for which None is returned."""
    if isinstance(value, type(other)) and value == other:
        return None
    if not _is_a(Integral, value) or value < 1:
        raise _refuse(name, value, f"{other!r} or an integer of at least 1")
    return int(value)


def check_number(name: str, value: Any, minimum: float = 0) -> float:
    if not _is_a(Real, value) or not minimum <= value < math.inf:
        raise _refuse(name, value, f"a finite number of at least {minimum}")
    return float(value)


def check_share(name: str, value: Any) -> float:
    if not _is_a(Real, value) or not 0 < value < 1:
        raise _refuse(name, value, "a number between 0 and 1, both excluded")
    return float(value)


def check_choice(name: str, value: Any, *choices: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise _refuse(name, value, "one of " + ", ".join(map(repr, choices)))
    return value


def check_trailing_nan(value: Any) -> str:
    return check_choice("trailing_nan", value, "auto", "padding", "missing")


def check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise _refuse(name, value, "True or False")
    return bool(value)


def check_dtype(dtype: Any, spread: float) -> np.dtype:
    """Check the precision of distances between values that differ by up to `spread`."""
    if dtype not in (np.float32, np.float64, float, "float32", "float64", "f4", "f8"):
        raise _refuse("dtype", dtype, "numpy.float64 or numpy.float32")
    if np.dtype(dtype) == np.float32 and spread and not 1e-32 < spread < 1e33:
        raise ValueError(
            f"The values differ by up to {spread:g}, so their distances do not fit float32. "
            "Rescale the data, or use dtype=numpy.float64."
        )
    return np.dtype(dtype)


def check_n_jobs(value: Any) -> int | None:
    if value is not None and (not _is_a(Integral, value) or value == 0):
        raise _refuse("n_jobs", value, "None or an integer other than 0")
    return value


def check_rng(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.Generator):
        random_state = random_state.integers(2**31)
    elif not (_is_a(Integral, random_state) and random_state >= 0):
        random_state = check_random_state(random_state).randint(2**31)
    return np.random.default_rng(random_state)


def check_job(metric: Metric, random_state: Any, n_jobs: Any) -> Job:
    return Job(metric, check_rng(random_state), check_n_jobs(n_jobs))


def check_effort(n_starts: Any, max_iter: Any, tol: Any, n_fits: Any = "auto") -> Effort:
    """Check the effort. Users call `n_init` a function's starts, and an estimator's fits."""
    counts = check_count("n_init", n_starts), check_count("max_iter", max_iter)
    return Effort(*counts, check_number("tol", tol), check_count_or("auto", "n_init", n_fits) or 1)


def _metric(p: Any, window: Any, penalty: Any) -> Metric:
    p = check_number("p", p, 1)
    if not _is_a(Real, penalty) or not 0 <= penalty <= _MAX_PENALTY:
        allowed = f"a number from 0 to {_MAX_PENALTY:g} or, for an estimator, 'auto'"
        raise _refuse("penalty", penalty, allowed)
    penalty = abs(float(penalty))
    if window is None:
        return Metric(p, penalty=penalty)
    if _is_a(Integral, window) and window >= 0:
        return Metric(p, radius=min(int(window), _MAX_RADIUS), penalty=penalty)
    if isinstance(window, float | np.floating) and 0 <= window <= 1:
        return Metric(p, fraction=float(str(window)), penalty=penalty)  # float32(0.07) means 0.07
    allowed = "None, an integer radius of at least 0, or a float fraction in [0, 1]"
    raise _refuse("window", window, allowed)


# The checks would take longer than the distance of a short pair.
_cached_metric = lru_cache(maxsize=256, typed=True)(_metric)


def check_metric(p: Any, window: Any = None, penalty: Any = 0) -> Metric:
    try:
        return _cached_metric(p, window, penalty)
    except TypeError:  # unhashable, and so not allowed
        return _metric(p, window, penalty)


def check_penalty(penalty: Any) -> float | None:
    """Check an estimator's penalty. "auto" gives None, which `chosen_penalty` settles."""
    if isinstance(penalty, str) and penalty == "auto":
        return None
    return check_metric(2, penalty=penalty).penalty


def read_weights(sample_weight: Any, n_rows: int, first_row: int = 0) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = as_floats(sample_weight, "sample_weight")
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight must hold one number for each of the {n_rows} series; "
            f"got shape {weights.shape}."
        )
    bad = np.flatnonzero(~((weights >= 0) & (weights <= _MAX_WEIGHT)))
    if len(bad):
        raise ValueError(
            f"sample_weight must be finite, non-negative and at most {_MAX_WEIGHT:g}; "
            f"row {first_row + bad[0]} has {weights[bad[0]]}."
        )
    return np.where(weights < _NEGLIGIBLE_WEIGHT, 0.0, weights)


def check_some_weight(weights: np.ndarray) -> np.ndarray:
    if not weights.max(initial=0) > 1 / _MAX_WEIGHT:
        raise ValueError(f"sample_weight is all zero: some weight must exceed {1 / _MAX_WEIGHT:g}.")
    return weights


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    return check_some_weight(read_weights(sample_weight, n_rows))


def check_labels(labels: Any, n_rows: int) -> np.ndarray:
    # As objects, since NumPy would turn a NaN among text into the label "nan".
    entries: np.ndarray = np.ma.asarray(labels, dtype=object).filled(np.nan)
    if entries.shape != (n_rows,):
        raise ValueError(f"labels must have shape ({n_rows},); got {entries.shape}.")
    for row, entry in enumerate(entries):
        if type(entry) not in (int, str) and (is_missing(entry) or entry != entry):
            raise ValueError(f"labels is NaN in row {row}.")
    return np.asarray(labels)


def check_enough_rows(n_rows: int, n_clusters: int) -> None:
    if n_rows < n_clusters:
        raise ValueError(
            f"There are fewer series than clusters: n_samples={n_rows}, n_clusters={n_clusters}."
        )


def check_coreset_size(n_distinct: int, n_clusters: int) -> None:
    if n_distinct < _FEWEST_CORESET_ROWS * n_clusters:
        warn(
            f"A coreset of {n_distinct} distinct series is too small for n_clusters={n_clusters}. "
            "Raise the sampler's coreset_size or n_clusters."
        )


def combined_weights(sample_weight: Any, multipliers: Any, n_rows: int) -> np.ndarray:
    """Return the rows' weights times their coreset multipliers, if they have any."""
    return read_weights(sample_weight, n_rows) * read_weights(multipliers, n_rows)
