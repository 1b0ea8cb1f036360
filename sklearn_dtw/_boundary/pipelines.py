"""Looking inside a Pipeline."""

from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from .weighted_series import unwrap


def _steps(estimator: Any) -> list[Any]:
    """Return the estimators that data passes through, inside any Pipeline or search."""
    if isinstance(estimator, FrozenEstimator):
        return _steps(estimator.estimator)
    if isinstance(estimator, Pipeline):
        earlier = [step for _, step in estimator.steps[:-1] if step not in (None, "passthrough")]
        return earlier + _steps(estimator[-1])
    if hasattr(estimator, "best_estimator_"):
        return _steps(estimator.best_estimator_)
    return [estimator]


def final_estimator(estimator: Any) -> Any:
    return _steps(estimator)[-1]


def last_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """Return the estimator inside any Pipeline or search, and the data that reaches it."""
    *earlier, last = _steps(estimator)
    for step in earlier:
        X = step.transform(X)
    return last, unwrap(X)[0]  # a score is taken on all rows, also behind the sampler
