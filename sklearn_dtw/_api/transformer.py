"""What the transformers that return series share."""

from abc import ABC, abstractmethod
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
from sklearn import get_config
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._boundary.arrays import is_a
from .._boundary.features import check_like_fit, remember_input
from .._boundary.headings import axis_of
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
    _step_stem = "x"  # of the names for steps that have no headings
    _longest = 0  # the length of the longest training series, if that is known
    _dates: tuple[str, ...] = ()  # the training table's headings, if they are dates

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
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and return what `transform` would. The series are read only once."""
        return self._transformed(X, self._fit(X))

    def _fit(self, X: Any) -> Input:
        data = self._read(unwrap(X)[0])
        self._learn(data)
        self._remember(X, data)
        return data

    def _remember(self, X: Any, data: Input) -> None:
        remember_input(self, X, data.series.n_channels)
        layout = data.layout
        is_dated = layout.is_array and axis_of(layout.headings).is_calendar
        self._longest, self._dates = layout.form.width, layout.headings if is_dated else ()

    def transform(self, X: Any) -> Any:
        """Return the transformed series, in the dimensions of `X`.

        The result is an array, unless `X` is a sequence of unequal lengths.
        """
        check_is_fitted(self)
        data = self._read(unwrap(X)[0])
        check_like_fit(self, X, data.series.n_channels)
        return self._transformed(X, data)

    def _transformed(self, X: Any, data: Input) -> Any:
        rows, multipliers = unwrap(X)
        result = self._contained(self._apply(data), rows)
        return result if multipliers is None else X._with_series(result)

    def _contained(self, result: Any, X: Any) -> Any:
        """Put a result in the container of `set_output`, with the index of `X`."""
        output: Any = self._output or get_config()["transform_output"]
        if output == "default":
            return result
        is_indexed = output == "pandas" and is_a(X, "pandas", "Series", "DataFrame")
        if getattr(result, "ndim", None) == 2:
            array, names = np.asarray(result), self.get_feature_names_out()
            if len(names) != array.shape[1]:  # the batch is not as wide as the training series
                axis = axis_of(tuple(names))
                names = self._numbered(array.shape[1], axis.stem if axis.is_generated else None)
            table = nw.from_numpy(array, list(names), backend=output).to_native()
            return table.set_axis(X.index) if is_indexed else table
        if is_indexed:
            return type(X)(list(result), index=X.index, name=X.name, dtype=object)
        return result

    def _numbered(self, count: int, stem: str | None = None) -> np.ndarray:
        return np.array([f"{stem or self._step_stem}{step}" for step in range(count)], dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose "pandas", "polars" or "default" for results that form a 2-D table.

        With "pandas", other results for a pandas Series of series come back as one, and
        the index is kept. Series in any other form are left as they are.
        """
        if transform is not None:
            self._output = check_choice("transform", transform, "default", "pandas", "polars")
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each step: a table's headings, or else numbered names."""
        check_is_fitted(self)
        if not hasattr(self, "n_features_in_"):
            return self._numbered(self._longest)
        names = super().get_feature_names_out(input_features)
        # scikit-learn keeps only headings that are text, but later steps need to see dates.
        return np.array(self._dates, dtype=object) if self._dates else names
