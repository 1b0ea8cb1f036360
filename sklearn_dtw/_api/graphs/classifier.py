"""Classifying series by their nearest neighbours in several views."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from ..._algorithms.graphs.references import References, tally, tuning_rows, vote_shares
from ..._algorithms.weighted import Weighted, canonical
from ..._boundary import parameters as check
from ..._boundary.features import remember_input
from ..._boundary.public import public
from ..._engine.limits import check_matrix, check_search
from ..progress import counting, row_progress
from .base import GraphEstimator


def _read_labels(y: Any, n_rows: int) -> np.ndarray:
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    labels = check.check_labels(
        y if np.asarray(y).ndim == 1 else column_or_1d(y, warn=True), n_rows
    )
    assert_all_finite(labels, input_name="y")
    if labels.dtype != object:
        check_classification_targets(labels)
    return labels


def _refuse_transposed(length: int, n_series: int) -> None:
    """After a fit on a list any length goes, so the usual check of columns cannot see this."""
    if length != n_series:
        raise ValueError(
            f"X has {length} series of {n_series} steps, but the training data had {n_series} "
            f"series of {length}. Pass X.T or, if this is meant, X[..., None]."
        )


@public
class DTWKNeighborsClassifier(ClassifierMixin, GraphEstimator):
    """Classify series by a vote of their nearest training series.

    Series are compared in several views, which are weighted by their leave-one-out
    accuracy on the training rows. It takes unequal lengths, channels and gaps. See
    :doc:`/classifier`.

    Parameters
    ----------
    n_neighbors : int, default=5
        The training series that vote. Nearer ones count far more.
    derivatives : {0, 1, 2}, default=2
        With 0, series are compared by their values alone. 1 adds their slopes, spectra
        and local patterns, and 2 their curvature too.
    p : float, default=1
        The power inside the distance, at least 1.
    window : int or float, default=0.2
        A Sakoe-Chiba radius, or a fraction of the length. None allows any warping.
    penalty : float or "auto", default="auto"
        A cost that is added for each step off the diagonal. "auto" follows the spread of
        the training series.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a row is padding or a gap. With "auto" it is a gap under
        headings that are dates, times or years.
    n_jobs : int, default=None
        Threads to use.
    verbose : int, default=0
        If positive, show progress bars.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in sorted order.
    view_weights_ : dict
        For each view, its share of the distance.
    penalty_ : float
        The penalty in use.
    n_samples_fit_ : int
        The number of training series. A saved model contains their views.
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> from sklearn_dtw import DTWKNeighborsClassifier
    >>> model = DTWKNeighborsClassifier().fit([[0, 5, 0, 0], [0, 1, 1]], ["peak", "step"])
    >>> model.predict([[0, 0, 4, 0]])
    array(['peak'], dtype='<U4')
    >>> model.kneighbors([[0, 0, 4, 0]], return_distance=False)
    array([[0, 1]])
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        derivatives: int = 2,
        p: float = 1,
        window: float | None = 0.2,
        penalty: float | str = "auto",
        trailing_nan: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.derivatives = derivatives
        self.p = p
        self.window = window
        self.penalty = penalty
        self.trailing_nan = trailing_nan
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Keep the training series, and learn how much to trust each view.

        Parameters
        ----------
        X : array of shape (n, length) or (n, length, n_channels), or list of series
            The training series.
        y : array-like of shape (n,)
            Their labels.

        Returns
        -------
        self
            The fitted estimator.
        """
        check.check_count("n_neighbors", self.n_neighbors)
        series = self._reader()(X).series
        n = len(series)
        classes, codes = np.unique(_read_labels(y, n), return_inverse=True)
        # In order of value, ties are broken in the same way for any order of the rows.
        rows = np.lexsort((codes, canonical(series, np.ones(n))[1]))
        series = series.take(rows)
        viewer = self._viewer(Weighted(series, np.ones(n)))
        total = viewer.n_views * n * len(tuning_rows(n))
        with counting(type(self).__name__, self.verbose, total, "pairs") as advance:
            views = viewer.views(series, self.n_jobs)
            self._keep(References.tuned(viewer, views, codes[rows], self.n_jobs, advance))
        remember_input(self, X, series.n_channels)
        self.classes_, self.n_samples_fit_, self._codes, self._rows = classes, n, codes, rows
        return self

    def kneighbors(
        self, X: Any, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Return the training rows that decide each series' prediction, nearest first.

        Parameters
        ----------
        X : array or list of series
            The series to look up.
        n_neighbors : int, default=None
            How many to return, if not the estimator's own number. There are never more
            than training series.
        return_distance : bool, default=True
            Whether to return the distances too.

        Returns
        -------
        distances : ndarray of shape (n, n_neighbors)
            Weighted over the views, and without a unit: about 1 is usual between
            neighbours. Each row's vote is in proportion to ``distance ** -8``.
        rows : ndarray of shape (n, n_neighbors)
            Positions in the training data.
        """
        references, series = self._references(), self._read_like_fit(X).series
        shape = references.viewer.length, self.n_samples_fit_
        if getattr(X, "shape", None) == shape and not hasattr(self, "n_features_in_"):
            _refuse_transposed(*shape)
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        count = min(check.check_count("n_neighbors", count), self.n_samples_fit_)
        check_matrix(len(series), count)
        check_search(len(series), self.n_samples_fit_, references.viewer.cells(self.n_channels_))
        batches = row_progress(self, len(series))
        parts = [references.nearest(series.take(rows), count, self.n_jobs) for rows in batches]
        nearest, places = map(np.concatenate, zip(*parts, strict=True))
        return (nearest, self._rows[places]) if return_distance else self._rows[places]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each class's share (n, n_classes) of the neighbours' votes."""
        nearest, rows = self.kneighbors(X)
        return tally(vote_shares(nearest), self._codes[rows], len(self.classes_))

    def predict(self, X: Any) -> np.ndarray:
        """Return the class with the most votes for each series."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of the series, by weight, whose label is predicted."""
        return super().score(X, y, sample_weight)
