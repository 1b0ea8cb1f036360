"""What the transformers that return series share."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._boundary.features import check_like_fit, remember_input
from .._boundary.series import Input
from .._boundary.weighted_series import WeightedSeries, unwrap


class SeriesTransformer(
    OneToOneFeatureMixin,
    TransformerMixin,
    BaseEstimator,
    ABC,
    auto_wrap_output_keys=None,  # type: ignore[call-arg]
):
    def __init_subclass__(cls) -> None:
        # Series are not always a table, so no output may be wrapped in a DataFrame.
        super().__init_subclass__(auto_wrap_output_keys=None)

    @abstractmethod
    def _read(self, X: Any) -> Input:
        """Check the parameters and the input."""

    def _learn(self, data: Input) -> None:
        """Keep whatever `_apply` needs of the training series."""

    @abstractmethod
    def _apply(self, data: Input) -> Any: ...

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the series, and learn what `transform` needs."""
        data = self._read(X)
        self._learn(data)
        remember_input(self, X, data.series.n_channels)
        return self

    def transform(self, X: Any) -> Any:
        """Return the transformed series, in the dimensions of `X`.

        The result is an array, unless `X` is a sequence of unequal lengths.
        """
        check_is_fitted(self)
        data = self._read(X)
        check_like_fit(self, X, data.series.n_channels)
        result, (_, multipliers) = self._apply(data), unwrap(X)
        return result if multipliers is None else WeightedSeries(result, multipliers)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing, so that a Pipeline's `set_output` reaches its last step."""
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of a table's columns; other input has none."""
        check_is_fitted(self)
        if not hasattr(self, "n_features_in_"):
            return np.empty(0, dtype=object)
        return super().get_feature_names_out(input_features)
