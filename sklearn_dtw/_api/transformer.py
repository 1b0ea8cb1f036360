"""What the transformers that return series share."""

from abc import ABC, abstractmethod
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._boundary.features import check_like_fit, remember_input
from .._boundary.parameters import check_choice
from .._boundary.series import Input
from .._boundary.weighted_series import unwrap
from .estimator import SavedEstimator


class SeriesTransformer(
    OneToOneFeatureMixin,
    TransformerMixin,
    SavedEstimator,
    ABC,
    auto_wrap_output_keys=None,  # type: ignore[call-arg]
):
    _output: str | None = None  # as given to `set_output`

    def __init_subclass__(cls, **options: Any) -> None:
        # scikit-learn would try to make a DataFrame of 3-D and ragged results too.
        super().__init_subclass__(**options | {"auto_wrap_output_keys": None})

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

    def __sklearn_clone__(self) -> Self:
        return super().__sklearn_clone__().set_output(transform=self._output)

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
        rows, multipliers = unwrap(X)
        result = self._contained(self._apply(data), rows)
        if multipliers is None:
            return result
        weighted = copy(X)
        weighted.series = result
        return weighted

    def _contained(self, result: Any, X: Any) -> Any:
        """Put a result in the container of `set_output`, with the index of `X`."""
        output = self._output or get_config()["transform_output"]
        if output == "default":
            return result
        if {one.shape for one in result} == {(width := len(result[0]),)}:
            known = list(self.get_feature_names_out())
            names = known if len(known) == width else [f"x{step}" for step in range(width)]
            relay = FunctionTransformer(
                lambda _: np.asarray(result), feature_names_out=lambda *_: names
            )
            return relay.set_output(transform=output).fit_transform(X)
        if output == "pandas" and hasattr(X, "iloc"):
            return type(X)(list(result), index=X.index, name=X.name, dtype=object)
        return result

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose "pandas", "polars" or "default" for results that form a 2-D table.

        With "pandas", other results for a pandas Series of series come back as one, and
        the index is kept. Series in any other form are left as they are.
        """
        if transform is not None:
            self._output = check_choice("transform", transform, "default", "pandas", "polars")
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of a table's columns; other input has none."""
        check_is_fitted(self)
        if not hasattr(self, "n_features_in_"):
            return np.empty(0, dtype=object)
        return super().get_feature_names_out(input_features)
