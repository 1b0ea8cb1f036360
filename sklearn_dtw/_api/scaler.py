"""Z-normalisation, of each series or of all together."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._boundary.parameters import check_flag
from .._boundary.public import public
from .._boundary.series import Input, check_channels, read_series
from .._engine.collection import Collection
from .._engine.scaling import means_and_deviations, standardized
from .transformer import SeriesTransformer


@public
class SeriesScaler(SeriesTransformer):
    """Give each channel a mean of 0 and a standard deviation of 1.

    Series may have unequal lengths. Gaps and padding stay NaN, and a flat channel is
    not scaled.

    Parameters
    ----------
    per_series : bool, default=True
        Whether each series is scaled by its own values, so that only its shape counts.
        If False, each channel is scaled by its values in all training series, so that
        levels, sizes and places still count.
    with_mean : bool, default=True
        Whether to subtract the mean.
    with_std : bool, default=True
        Whether to divide by the standard deviation.

    Attributes
    ----------
    mean_ : ndarray of shape (n_channels,) or None
        Each channel's mean over all observed training steps; None with `per_series`.
    scale_ : ndarray of shape (n_channels,) or None
        Likewise its standard deviation, or 1 for a flat channel.
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> from sklearn_dtw import SeriesScaler
    >>> X = [[1, 3], [7, 7, 7]]
    >>> scaler = SeriesScaler().fit(X)
    >>> scaler.transform(X)
    [array([-1.,  1.]), array([0., 0., 0.])]
    >>> scaler.inverse_transform(scaler.transform(X), like=X)
    [array([1., 3.]), array([7., 7., 7.])]
    >>> SeriesScaler(per_series=False).fit_transform([[0, 0], [4, 4]])
    array([[-1., -1.],
           [ 1.,  1.]])
    """

    def __init__(
        self, per_series: bool = True, *, with_mean: bool = True, with_std: bool = True
    ) -> None:
        self.per_series = per_series
        self.with_mean = with_mean
        self.with_std = with_std

    def _read(self, X: Any, name: str = "X") -> Input:
        for flag in "per_series", "with_mean", "with_std":
            check_flag(flag, getattr(self, flag))
        return read_series(X, name, trailing_nan="missing", gap_advice=None)

    def _learn(self, data: Input) -> None:
        self.mean_ = self.scale_ = None
        if not self.per_series:
            # Sorted, the values add up to the same bits in any order of the rows.
            pooled = Collection.of([np.sort(data.series.values, axis=0)])
            (self.mean_,), (self.scale_,) = means_and_deviations(pooled)

    def _in_use(self, mean: Any, scale: Any) -> tuple[Any, Any]:
        return mean if self.with_mean else 0.0, scale if self.with_std else 1.0

    def _apply(self, data: Input) -> np.ndarray | list[np.ndarray]:
        if self.mean_ is None:
            return data.layout.restore(standardized(data.series, self.with_mean, self.with_std))
        mean, scale = self._in_use(self.mean_, self.scale_)
        return data.layout.restore((data.series.values - mean) / scale)

    def inverse_transform(self, X: Any, like: Any = None) -> np.ndarray | list[np.ndarray]:
        """Bring scaled series, such as cluster centres or filled series, back to their units.

        Parameters
        ----------
        X : array or list of series
            Scaled series of any lengths.
        like : array or list of series, default=None
            For each row of `X`, the unscaled series whose mean and deviation it gets back.
            It is needed with `per_series`, and ignored without.

        Returns
        -------
        ndarray or list of ndarray
            The series, in the dimensions of `X`.
        """
        check_is_fitted(self)
        data, moments = self._read(X), [self.mean_, self.scale_]
        check_channels("X", data.series.n_channels, "the training data", self.n_channels_)
        if self.mean_ is None:
            originals = () if like is None else self._read(like, "like").series
            if not isinstance(originals, Collection) or len(originals) != len(data):
                raise ValueError(
                    f"Each series was scaled by its own values, so like must hold an unscaled "
                    f"series for each of the {len(data)} in X; got {len(originals)}. For cluster "
                    "centres, pass the rows medoid_indices_, or scale with per_series=False."
                )
            check_channels("like", originals.n_channels, "X", self.n_channels_)
            lengths = data.series.lengths
            moments = [np.repeat(one, lengths, axis=0) for one in means_and_deviations(originals)]
        mean, scale = self._in_use(*moments)
        return data.layout.restore(data.series.values * scale + mean)
