"""The transformer that fills gaps from similar series."""

from typing import Any

import numpy as np

from .._algorithms.gaps.guides import DonorCounts
from .._algorithms.gaps.imputer import N_UNWARPED, fit_imputer, places_among
from .._algorithms.gaps.pipeline import Filler
from .._algorithms.gaps.rules import Rules
from .._boundary import parameters as check
from .._boundary.public import public
from .._boundary.series import Input, check_range, read_series
from .._engine.gaps.filling import gap_places, remembering
from .progress import check_verbose, share_progress
from .transformer import SeriesTransformer


@public
class DTWImputer(SeriesTransformer):
    """Fill the gaps in each series from similar series, warped to match it.

    Several methods fill each gap, a straight line among them. `fit` hides observed values
    to learn how far each can be trusted, for gaps of each length and position.

    Observed values come back bit for bit, and padding stays padding. A row's result
    does not depend on the other rows of its batch.

    Parameters
    ----------
    min_value, max_value : float or array-like of shape (n_channels,), default=None
        Bounds on the filled values. With None, a channel that is never negative in the
        training series stays so, and likewise one that is never positive. An infinite
        bound lifts that rule.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the series' length.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a series is padding or a gap. With "auto" it is
        padding in a 3-D array, and a gap in a table or a list.
    n_neighbors : int, default=32
        Donors that are warped onto each series.
    max_donors : int, default=1000
        The most training series to keep, which bounds memory and the time a row.
    n_jobs : int, default=None
        Threads to use.
    verbose : int, default=0
        If positive, show progress bars in `fit` and `transform`.
    random_state : int or RandomState, default=None
        Makes the choice of donors repeatable, where there are more than `max_donors`.

    Attributes
    ----------
    donor_values_ : ndarray of shape (n_steps, n_channels)
        The kept training series, end to end. A saved model contains them.
    donor_lengths_ : ndarray of shape (n_donors,)
        Their lengths.
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_dtw import DTWImputer
    >>> wave = np.sin(np.linspace(0, 6.28, 40))
    >>> X = np.array([wave, 1.1 * wave, 0.9 * wave])
    >>> X[0, 4:16] = np.nan  # the whole crest
    >>> round(float(DTWImputer().fit_transform(X)[0, 10]), 1)
    1.0
    """

    def __init__(
        self,
        *,
        min_value: Any = None,
        max_value: Any = None,
        window: float | None = None,
        trailing_nan: str = "auto",
        n_neighbors: int = 32,
        max_donors: int = 1000,
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.min_value = min_value
        self.max_value = max_value
        self.window = window
        self.trailing_nan = trailing_nan
        self.n_neighbors = n_neighbors
        self.max_donors = max_donors
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _read(self, X: Any) -> Input:
        trailing_nan = check.check_trailing_nan(self.trailing_nan).replace("auto", "by_form")
        check_verbose(self)
        return read_series(X, p=2, trailing_nan=trailing_nan, gap_advice=None)

    def _learn(self, data: Input) -> None:
        limit = check.check_count("max_donors", self.max_donors)
        job = check.check_job(check.check_metric(2, self.window), self.random_state, self.n_jobs)
        self._bounds(data.series.n_channels)
        with share_progress(self) as advance:
            donors, self._trust = fit_imputer(
                data.series, data.gappy, limit, self._counts(), job, advance
            )
        self.donor_values_, self.donor_lengths_ = donors.values, donors.lengths
        self._donor_gaps = gap_places(donors)

    def _counts(self) -> DonorCounts:
        return DonorCounts(N_UNWARPED, check.check_count("n_neighbors", self.n_neighbors))

    def _bounds(self, n_channels: int) -> tuple[np.ndarray, np.ndarray]:
        low = _check_bound("min_value", self.min_value, n_channels, np.inf)
        high = _check_bound("max_value", self.max_value, n_channels, -np.inf)
        if (low > high).any():
            raise ValueError(f"min_value={self.min_value} is above max_value={self.max_value}.")
        return low, high

    def _apply(self, data: Input) -> np.ndarray | list[np.ndarray]:
        donors = remembering(self.donor_values_, self.donor_lengths_, self._donor_gaps)
        gappy, values = data.series.take(data.gappy), data.series.values.copy()
        check_range(2, *map(float, (donors.values.min(), donors.values.max(), data.low, data.high)))
        filler = Filler.of(donors, self._counts(), check.check_metric(2, self.window))
        rules = Rules.of(donors, *self._bounds(donors.n_channels))
        n_jobs, own = check.check_n_jobs(self.n_jobs), places_among(donors, gappy)
        with share_progress(self) as advance:
            filler.fill_into(values, gappy, self._trust, rules, n_jobs, own, advance)
        return data.layout.restore(values)


def _check_bound(name: str, value: Any, n_channels: int, impossible: float) -> np.ndarray:
    """Return a bound for each channel, or NaN for none."""
    if value is None:
        return np.full(n_channels, np.nan)
    bound = np.asarray(value)
    is_numeric = bound.dtype.kind in "iuf" and bound.shape in ((), (n_channels,))
    if not is_numeric or (np.isnan(bound) | (bound == impossible)).any():
        raise ValueError(
            f"{name} must be None, a number, or one for each of the {n_channels} channel(s); "
            f"got {value!r}."
        )
    return np.full(n_channels, bound, dtype=float)
