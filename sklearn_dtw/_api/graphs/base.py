"""What the spectral clusterer and the classifier share: their views, and their input."""

from typing import Any

from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..._algorithms.graphs.references import References
from ..._algorithms.graphs.views import Viewer
from ..._algorithms.weighted import Weighted
from ..._boundary import parameters as check
from ..._boundary.features import check_like_fit
from ..._boundary.series import Input, Reader, check_range, warn_if_one_series
from ..._engine.collection import Collection
from ..estimator import SavedEstimator
from ..progress import check_verbose

_MOST_DERIVATIVES = 2


def read_queries(references: References, read: Reader, X: Any, first_row: int = 0) -> Input:
    """Read series whose distances to the references can be measured."""
    data, values = read(X, first_row), references.views["values"]
    check_range(read.p, data.low, data.high, float(values.min()), float(values.max()))
    return data


class GraphEstimator(SavedEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags

    def _reader(self) -> Reader:
        """Check the shared parameters, and return the way to read series."""
        if check.check_count("derivatives", self.derivatives, 0) > _MOST_DERIVATIVES:
            raise ValueError(f"derivatives must be 0, 1 or 2; got {self.derivatives!r}.")
        check.check_penalty(self.penalty)
        check.check_n_jobs(self.n_jobs)
        check_verbose(self)
        trailing_nan = check.check_trailing_nan(self.trailing_nan)
        return Reader(check.check_metric(self.p, self.window).p, trailing_nan)

    def _viewer(self, data: Weighted) -> Viewer:
        metric, penalty = check.check_metric(self.p, self.window), check.check_penalty(self.penalty)
        return Viewer.of(data, int(self.derivatives), metric, penalty)

    def _keep(self, references: References) -> None:
        self._saved_references = references.saved()
        self.penalty_ = references.viewer.metric.penalty
        self.view_weights_ = dict(zip(references.views, references.weights.tolist(), strict=True))

    def _references(self) -> References:
        check_is_fitted(self)
        return References.restored(self._saved_references)

    def _read_like_fit(self, X: Any) -> Input:
        references = self._references()
        data = read_queries(references, self._reader(), X)
        check_like_fit(self, X, data.series.n_channels)
        warn_if_one_series("X", data, Collection.of_array(references.views["values"]))
        return data
