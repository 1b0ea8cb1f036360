"""What an estimator remembers of its input's shape, and checks later."""

from typing import Any

from sklearn.utils.validation import check_is_fitted, validate_data

from .forms import keyed_series
from .headings import Headings, axis_of, check_order
from .series import check_channels
from .tables import headings_of
from .tagged_array import TaggedArray
from .weighted_series import unwrap


def _columns(data: Any) -> tuple[bool, Headings]:
    """Return whether the data is a 2-D table, and its headings or those of its first series."""
    if (keyed := keyed_series(data)) is not None:
        return False, headings_of(next(iter(keyed[1])))
    was_sequence = isinstance(data, TaggedArray) and data.was_sequence
    return getattr(data, "ndim", 2) == 2 and not was_sequence, headings_of(data)


def remember_input(estimator: Any, data: Any, n_channels: int) -> None:
    """Set `n_channels_` and, for a table, scikit-learn's feature attributes."""
    data, _ = unwrap(data)
    is_table, headings = _columns(data)
    if is_table:
        validate_data(estimator, data, skip_check_array=True)
    else:
        for name in "n_features_in_", "feature_names_in_":
            vars(estimator).pop(name, None)
    estimator.n_channels_, estimator._headings = n_channels, headings


def check_like_fit(estimator: Any, data: Any, n_channels: int) -> None:
    """Check the channels and, if both this input and the fit's are tables, the columns."""
    check_is_fitted(estimator)
    check_channels("X", n_channels, "the training data", estimator.n_channels_)
    data, _ = unwrap(data)
    (is_table, headings), expected = _columns(data), getattr(estimator, "_headings", ())
    # Under set_output, an earlier step makes up headings for a list of any one length.
    is_made_up = axis_of(headings).is_generated and axis_of(expected).is_generated
    if is_table and not is_made_up and hasattr(estimator, "n_features_in_"):
        try:
            validate_data(estimator, data, reset=False, skip_check_array=True)
        except ValueError as error:
            raise ValueError(
                f"{error} For series of another length, pass X[..., None] or a list of rows. A "
                "single series goes in as [X]."
            ) from None
    check_order("X", headings, "the training data", expected)
