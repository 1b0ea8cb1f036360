"""The transformer that fills gaps from similar series."""

from typing import Any

import numpy as np

from .._algorithms.gaps.imputation import Imputer, choose_donors, complete_donors
from .._boundary import parameters as check
from .._boundary.public import public
from .._boundary.series import Input, read_series
from .._engine.collection import Collection
from .._engine.metric import Metric
from .progress import check_verbose, row_progress
from .transformer import SeriesTransformer


@public
class DTWImputer(SeriesTransformer):
    """Fill the gaps in each series from similar series, warped to match it.

    Observed values come back bit for bit, and padding stays padding. A row's result
    does not depend on the other rows of its batch.

    Parameters
    ----------
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the series' length.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a series is padding or a gap. With "auto" it is
        padding in a 3-D array, and a gap in a table or a list.
    n_neighbors : int, default=16
        Donors that are combined for each series.
    max_donors : int, default=1000
        The most training series to keep, which bounds memory and the time a row.
    n_jobs : int, default=None
        Threads to use.
    verbose : int, default=0
        If positive, show a progress bar.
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
        window: float | None = None,
        trailing_nan: str = "auto",
        n_neighbors: int = 16,
        max_donors: int = 1000,
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.window = window
        self.trailing_nan = trailing_nan
        self.n_neighbors = n_neighbors
        self.max_donors = max_donors
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _settings(self) -> tuple[int, Metric, int | None]:
        n_neighbors = check.check_count("n_neighbors", self.n_neighbors)
        return (n_neighbors, check.check_metric(2, self.window), check.check_n_jobs(self.n_jobs))

    def _read(self, X: Any) -> Input:
        trailing_nan = check.check_trailing_nan(self.trailing_nan).replace("auto", "by_form")
        check_verbose(self)
        return read_series(X, p=2, trailing_nan=trailing_nan, gap_advice=None)

    def _learn(self, data: Input) -> None:
        limit, settings = check.check_count("max_donors", self.max_donors), self._settings()
        donors = choose_donors(data.series, limit, check.check_rng(self.random_state))
        donors = complete_donors(donors, *settings).compact()
        self.donor_values_, self.donor_lengths_ = donors.values, donors.lengths

    def _apply(self, data: Input) -> np.ndarray | list[np.ndarray]:
        values = np.asarray(self.donor_values_)
        donors = Collection.end_to_end(values, np.array(self.donor_lengths_))
        imputer, filled = Imputer(donors, *self._settings()), data.series.values.copy()
        for rows in row_progress(self, len(data.gappy)):
            imputer.fill_into(filled, data.series, data.gappy[rows])
        return data.layout.restore(filled)
