"""The k-medoids estimator."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import Tags

from .._algorithms.gaps.closing import Closer
from .._algorithms.job import Effort
from .._algorithms.medoids.fit import KMedoids
from .._algorithms.weighted import canonical
from .._boundary import parameters as check
from .._boundary.arrays import is_dask
from .._boundary.public import public
from .._boundary.series import Input, Reader
from .._boundary.weighted_series import unwrap
from .._engine.metric import Metric
from .clusterer import BaseClusterer
from .in_memory import Fitted

# Above the size of the matrix: the most rounds on all rows, and the gain at which they stop.
_MAX_ROUNDS, _TOLERANCE = 10, 0.001


class _ClosingReader(Reader):
    """Closes gaps as it reads, so that a row is the same series as a member and as a centre."""

    closer: Closer
    n_jobs: int | None

    def __call__(self, chunk: Any, first_row: int = 0) -> Input:
        data = Reader(*self)._replace(gap_advice=None)(chunk, first_row)
        if len(data.gappy) == 0:
            return data
        closed = self.closer.closed(data.series, self.n_jobs)
        return replace(data, series=closed, gappy=np.empty(0, np.int64))


def _filled(predictor: Any, data: Input) -> Any:
    """The reader may have scaled a series again, but its observed values must come back."""
    filled = predictor.reader.closer.filled(data.series.unfilled(), predictor.reader.n_jobs)
    return data.layout.restore(filled.values.copy())


@public
class DTWKMedoids(BaseClusterer):
    """K-medoids under Dynamic Time Warping: clusters whose centres are real series.

    Minimises the weighted sum of DTW distances from each series to its nearest medoid.
    Up to 2,000 distinct series, it swaps medoids on the full distance matrix, as PAM does.
    Above that, it does so on a coreset and then refines on all rows, in linear time.

    Series may have unequal lengths, several channels and gaps. A gap is closed from the
    training series that are nearest in shape, and a medoid is always one of its cluster's
    more complete members.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    p : float, default=1
        The power inside the distance, at least 1.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series of each pair.
    penalty : float or "auto", default="auto"
        A cost that is added for each step off the diagonal. "auto" follows the spread of
        the training series.
    n_init : int, default=8
        Swap searches to run on the one matrix. The best is kept.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a series is padding or a gap. With "auto" it is a gap
        under headings that are dates, times or years, and padding otherwise.
    n_jobs : int, default=None
        Threads to use. The result does not depend on it.
    verbose : int, default=0
        If positive, show a progress bar with the current cost.
    random_state : int or RandomState, default=None
        Makes the fit repeatable.

    Attributes
    ----------
    medoid_indices_ : ndarray of shape (n_clusters,)
        The training row that is each cluster's centre.
    cluster_centers_ : ndarray of shape (n_clusters, length, n_channels)
        Those rows, with any gaps closed. A shorter one is padded with trailing NaN.
    labels_ : ndarray of shape (n,)
        Each training row's nearest medoid.
    inertia_ : float
        The weighted sum of distances over all training rows.
    penalty_ : float
        The penalty in use.
    n_iter_ : int
        The rounds on all rows.
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> from sklearn_dtw import DTWKMedoids
    >>> X = [[0, 1, 0], [0, 2, 0], [0, 3, 0, 0], [9, 9, 5]]
    >>> sorted(DTWKMedoids(n_clusters=2, random_state=0).fit(X).medoid_indices_.tolist())
    [1, 3]
    """

    _squared = False
    impute = False  # gaps are closed by the reader, and not from the centres

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        p: float = 1,
        window: float | None = None,
        penalty: float | str = "auto",
        n_init: int = 8,
        trailing_nan: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.p = p
        self.window = window
        self.penalty = penalty
        self.n_init = n_init
        self.trailing_nan = trailing_nan
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _metric(self) -> Metric:
        return check.check_metric(self.p, self.window)

    def _closing(self, closer: Closer) -> Reader:
        read = _ClosingReader(*super()._reader(takes_gaps=False))
        read.closer, read.n_jobs = closer, check.check_n_jobs(self.n_jobs)
        return read

    def _reader(self, takes_gaps: bool) -> Reader:
        return self._closing(Closer(**self._closer))

    def _training_reader(self, X: Any, sample_weight: Any) -> Reader:
        rows, multipliers = unwrap(X)
        if is_dask(rows):  # finding donors would take a pass of its own
            return self._closing(Closer.by_lines())
        series = super()._reader(takes_gaps=True)(rows).series
        weights = check.combined_weights(sample_weight, multipliers, len(series))
        return self._closing(Closer.of(canonical(series, check.check_some_weight(weights))[0]))

    def _store(self, fitted: Fitted, read: Any) -> None:
        super()._store(fitted, read)
        self._closer = read.closer._asdict()

    def _method(self, is_sampled: bool) -> KMedoids:
        return KMedoids(
            n_clusters=check.check_count("n_clusters", self.n_clusters),
            center_length=None,
            penalty=check.check_penalty(self.penalty),
            effort=Effort(check.check_count("n_init", self.n_init), _MAX_ROUNDS, _TOLERANCE),
        )

    def fill_gaps(self, X: Any) -> Any:
        """Return a copy of the series with their gaps closed as for measuring them.

        For the best estimates of missing values, use :class:`DTWImputer`.
        """
        return self._for_all_rows(_filled, X, None)
