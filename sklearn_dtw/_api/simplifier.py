"""Simplification: the best series of a few points."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.utils import Tags

from .._boundary.headings import SIMPLIFIER_STEM
from .._boundary.parameters import check_count, check_metric, check_n_jobs
from .._boundary.public import public
from .._boundary.series import Input, read_one, read_series
from .._engine.collection import Collection
from .._engine.klmedian.simplification import check_simplifiable, simplify_all
from .progress import check_verbose, row_progress
from .transformer import SeriesTransformer


@public
def simplify(x: Any, length: int, *, p: float = 2) -> np.ndarray:
    """Return the series of at most `length` points that is nearest to `x` under DTW.

    The result is optimal for ``p=2``, and for ``p=1`` with one channel. Otherwise its
    distance is at most twice the least possible.

    Parameters
    ----------
    x : array-like of shape (n_steps,) or (n_steps, n_channels)
        The series. Trailing NaN is padding; a gap is an error.
    length : int
        The most points in the result.
    p : float, default=2
        The power inside the distance, at least 1.

    Returns
    -------
    ndarray of shape (at most length, n_channels)
        The simplified series.

    Examples
    --------
    >>> from sklearn_dtw import simplify
    >>> simplify([0, 1, 2, 9, 9, 4], 3).ravel()
    array([1., 9., 4.])
    """
    length, p = check_count("length", length), check_metric(p).p
    return simplify_all(read_one(x, "x", p).series, length, p, None)[0]


class _Rows(list):
    """Series of unequal lengths, which other libraries' steps see as a padded array."""

    def __init__(self, series: Iterable[np.ndarray] = (), width: int = 0) -> None:
        super().__init__(series)
        self.width = width

    @property
    def ndim(self) -> int:
        return 1 + self[0].ndim

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), max(self.width, *map(len, self)), *self[0].shape[1:]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        series = Collection.of([one.reshape(len(one), -1) for one in self])
        return np.asarray(series.padded(self.shape[1]).reshape(self.shape), dtype)

    def __reduce__(self) -> Any:
        return list, (list(self),)


@public
class DTWSimplifier(SeriesTransformer):
    """Replace each series with its :func:`simplify` to at most `length` points.

    In an array, a result that is shorter than the others is padded with trailing NaN. So
    is each one of a list when that becomes a table, as in a ``FeatureUnion``.

    Parameters
    ----------
    length : int, default=16
        The most points in each result.
    p : float, default=2
        The power inside the distance, at least 1.
    n_jobs : int, default=None
        Threads to use.
    verbose : int, default=0
        If positive, show a progress bar.

    Attributes
    ----------
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> from sklearn_dtw import DTWSimplifier
    >>> DTWSimplifier(length=2).fit_transform([[0, 2, 9, 9], [5, 1, 1, 1]])
    array([[1., 9.],
           [5., 1.]])
    """

    _step_stem = SIMPLIFIER_STEM

    def __init__(
        self, length: int = 16, *, p: float = 2, n_jobs: int | None = None, verbose: int = 0
    ) -> None:
        self.length = length
        self.p = p
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        return tags

    def _read(self, X: Any) -> Input:
        length, p = check_count("length", self.length), check_metric(self.p).p
        check_n_jobs(self.n_jobs)
        check_verbose(self)
        data = read_series(X, p=p)
        check_simplifiable(data.series, length, p)
        return data

    def _apply(self, data: Input) -> np.ndarray | list[np.ndarray]:
        length, layout = int(self.length), data.layout
        parts = [
            simplify_all(data.series.take(rows), length, float(self.p), self.n_jobs)
            for rows in row_progress(self, len(data))
        ]
        simple = Collection.end_to_end(
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.lengths for part in parts]),
        )
        form = layout.form
        # Whatever the batch, what may become a table is as wide as it was in training.
        is_cube = layout.is_array and layout.has_channel_axis
        width = min(length, max(0 if is_cube else self._longest, form.width))
        if form.is_ragged or (not layout.is_array and simple.lengths.min() < width):
            return _Rows(form._replace(is_ragged=True).arrange(simple), width)
        is_full = simple.lengths.min() == width
        array = simple.values.reshape(len(simple), width, -1) if is_full else simple.padded(width)
        array = array if form.has_channel_axis else array[:, :, 0]
        return layout._replace(trailing_nan="no gaps").tag(array)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return names for the columns of a simplified table."""
        return self._numbered(min(len(super().get_feature_names_out(input_features)), self.length))
