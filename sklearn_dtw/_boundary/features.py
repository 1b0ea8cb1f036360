"""What an estimator remembers of its input's shape, and checks later."""

from typing import Any

from sklearn.utils.validation import check_is_fitted, validate_data

from .forms import is_sequence
from .headings import Headings, check_order, headings_of
from .series import check_channels
from .weighted_series import unwrap


def is_table(data: Any) -> bool:
    return not is_sequence(data) and getattr(data, "ndim", 2) == 2


def _headings(data: Any) -> Headings:
    """Return a table's headings, or those of a sequence's first series."""
    return headings_of(next(iter(data)) if is_sequence(data) else data)


def remember_input(estimator: Any, data: Any, n_channels: int) -> None:
    """Set `n_channels_` and, for a table, scikit-learn's feature attributes."""
    data, _ = unwrap(data)
    if is_table(data):
        validate_data(estimator, data, skip_check_array=True)
    else:
        for name in "n_features_in_", "feature_names_in_":
            vars(estimator).pop(name, None)
    estimator.n_channels_, estimator._headings = n_channels, _headings(data)


def check_like_fit(estimator: Any, data: Any, n_channels: int) -> None:
    """Check the channels and, if both this input and the fit's are tables, the columns."""
    check_is_fitted(estimator)
    check_channels("X", n_channels, "the training data", estimator.n_channels_)
    data, _ = unwrap(data)
    if is_table(data) and hasattr(estimator, "n_features_in_"):
        try:
            validate_data(estimator, data, reset=False, skip_check_array=True)
        except ValueError as error:
            advice = "For series of another length, pass X[..., None] or a list."
            raise ValueError(f"{error} {advice}") from None
    check_order("X", _headings(data), "the training data", getattr(estimator, "_headings", ()))
