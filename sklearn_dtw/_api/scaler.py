"""Z-normalisation of each series."""

from typing import Any

import numpy as np

from .._boundary.parameters import check_flag
from .._boundary.public import public
from .._boundary.series import Input, read_series
from .._engine.scaling import standardized
from .transformer import SeriesTransformer


@public
class SeriesScaler(SeriesTransformer):
    """Give each channel of each series a mean of 0 and a standard deviation of 1.

    Series may have unequal lengths. Gaps and padding stay NaN, and a flat channel is
    not scaled.

    Parameters
    ----------
    with_mean : bool, default=True
        Whether to subtract the mean.
    with_std : bool, default=True
        Whether to divide by the standard deviation.

    Attributes
    ----------
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> from sklearn_dtw import SeriesScaler
    >>> SeriesScaler().fit_transform([[1, 3], [7, 7, 7]])
    [array([-1.,  1.]), array([0., 0., 0.])]
    """

    def __init__(self, *, with_mean: bool = True, with_std: bool = True) -> None:
        self.with_mean = with_mean
        self.with_std = with_std

    def _read(self, X: Any) -> Input:
        check_flag("with_mean", self.with_mean)
        check_flag("with_std", self.with_std)
        return read_series(X, trailing_nan="missing", gap_advice=None)

    def _apply(self, data: Input) -> np.ndarray | list[np.ndarray]:
        return data.layout.restore(standardized(data.series, self.with_mean, self.with_std))
