"""The transformer that picks a weighted coreset."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._algorithms.coresets.construction import DEFAULT_EPSILON, auto_size
from .._algorithms.coresets.summaries import (
    Recipe,
    Summary,
    center_length_for,
    draw_coreset,
    join,
    merge,
    push,
    summarize,
)
from .._algorithms.job import Job
from .._boundary import parameters as check
from .._boundary.arrays import is_dask
from .._boundary.dask_arrays import Chunks, count_channels
from .._boundary.features import check_like_fit, remember_input
from .._boundary.forms import Form
from .._boundary.public import public
from .._boundary.series import Input, Reader
from .._boundary.weighted_series import WeightedSeries, unwrap, weighted
from . import on_dask
from .migration import SAMPLER_SETTINGS
from .progress import check_verbose, round_progress
from .transformer import SeriesTransformer

# The attributes that take work after `partial_fit`, which is done when they are first read.
_FROM_THE_CORESET = {"coreset_", "sample_indices_", "sample_weight_"}


@public
class DTWCoresetSampler(SeriesTransformer):
    """Pick a small weighted sample whose clustering costs match those of all series.

    In a Pipeline, the next clusterer fits on the sample and labels every row. Series
    may have gaps, and are passed on unchanged.

    Parameters
    ----------
    n_clusters : int, default=8
        The most clusters that the coreset should serve.
    center_length : int, default=None
        The most points in a centre, by default as in :class:`DTWKLMedian`.
    p : float, default=1
        The power inside the distance, at least 1.
    objective : {"any", "median", "means"}, default="any"
        The cost to preserve: the sum of distances, that of their squares, or both.
    epsilon : float, default=0.05
        The relative error of cost that ``coreset_size="auto"`` aims to stay under.
    coreset_size : int or "auto", default="auto"
        The number of draws. "auto" is ``2 / epsilon**2 + 2 * n_clusters / epsilon``, and
        ten times that for independent sampling: a measured rule, not a proven bound. If
        it reaches the number of distinct series, all are kept.
    sampling : {"stratified", "independent"}, default="stratified"
        One draw in each stratum of similar series, or independent draws as in the
        paper. Both are unbiased; the first has the smaller error.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a series is padding or a gap. With "auto" it is a gap
        under headings that are dates, times or years, and padding otherwise.
    n_jobs : int, default=None
        Threads to use. The result does not depend on it.
    verbose : int, default=0
        If positive, show a progress bar with the rough centres' cost.
    random_state : int or RandomState, default=None
        Makes the sample repeatable.

    Attributes
    ----------
    sensitivities_ : ndarray of shape (n,)
        Each row's score, in proportion to which it is drawn. Only their ratios mean
        anything: they are not shares, and add up to thousands or more. Set only by
        :meth:`fit` on data in memory.
    n_samples_seen_ : int
        Rows seen, over all batches.
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_dtw import DTWCoresetSampler, DTWKLMedian
    >>> from sklearn_dtw.datasets import make_peaks
    >>> X, _ = make_peaks(500, random_state=0)
    >>> sampler = DTWCoresetSampler(2, coreset_size=50, random_state=0)
    >>> make_pipeline(sampler, DTWKLMedian(2, random_state=0)).fit_predict(X).shape
    (500,)
    >>> len(sampler.coreset_) <= 50
    True
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        center_length: int | None = None,
        p: float = 1,
        objective: str = "any",
        epsilon: float = DEFAULT_EPSILON,
        coreset_size: int | str = "auto",
        sampling: str = "stratified",
        trailing_nan: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.center_length = center_length
        self.p = p
        self.objective = objective
        self.epsilon = epsilon
        self.coreset_size = coreset_size
        self.sampling = sampling
        self.trailing_nan = trailing_nan
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _recipe(self) -> Recipe:
        k = check.check_count("n_clusters", self.n_clusters)
        epsilon = check.check_share("epsilon", self.epsilon)
        sampling = check.check_choice("sampling", self.sampling, "stratified", "independent")
        size = check.check_count_or("auto", "coreset_size", self.coreset_size)
        return Recipe(
            n_clusters=k,
            length=check.check_count_or(None, "center_length", self.center_length),
            size=size or auto_size(k, epsilon, sampling),
            objective=check.check_choice("objective", self.objective, "any", "median", "means"),
            sampling=sampling,
        )

    def _job(self, *seed: int) -> Job:
        metric, n_jobs = check.check_metric(self.p), check.check_n_jobs(self.n_jobs)
        return Job(metric, np.random.default_rng(seed), n_jobs)

    def _new_seed(self) -> int:
        return int(check.check_rng(self.random_state).integers(2**63))

    def _reader(self) -> Reader:
        trailing_nan = check.check_trailing_nan(self.trailing_nan)
        return Reader(check.check_metric(self.p).p, trailing_nan)

    def _read(self, X: Any) -> Input:
        return self._reader()(X)

    def _apply(self, data: Input) -> Any:
        return data.layout.restore(data.series.values)

    def _keep(self, levels: dict[int, Summary], n_rows: int, seed: int, form: Form) -> None:
        # Plain tuples, so that a pickle names no private class.
        self._levels = {level: tuple(summary) for level, summary in levels.items()}
        self._seed, self._form, self.n_samples_seen_ = seed, tuple(form), n_rows
        # What is computed later must not follow a `set_params` in between.
        self._settings = {name: getattr(self, name) for name in SAMPLER_SETTINGS}
        self._final: tuple[np.ndarray, ...] | None = None
        for name in "sensitivities_", "center_length_":
            self.__dict__.pop(name, None)

    def _fit_in_memory(self, X: Any, sample_weight: Any, recipe: Recipe, seed: int) -> Any:
        X, earlier = unwrap(X)
        data = self._read(X)
        check.check_enough_rows(len(data), recipe.n_clusters)
        weights = check.check_some_weight(check.combined_weights(sample_weight, earlier, len(data)))
        with round_progress(self) as report:
            job = replace(self._job(seed), report=report)
            summary, multipliers, sensitivities = draw_coreset(data.series, weights, recipe, job)
        self._remember(X, data)
        self._keep({0: summary}, len(data), seed, data.layout.form)
        self.sensitivities_ = sensitivities
        multipliers = multipliers * check.read_weights(earlier, len(data))
        return weighted(self._contained(self._apply(data), X), multipliers)

    def _fit_on_dask(self, X: Any, sample_weight: Any, recipe: Recipe, seed: int) -> Any:
        X, earlier = unwrap(X)
        chunks = Chunks.of(X, sample_weight)
        check.check_enough_rows(len(X), recipe.n_clusters)
        check_verbose(self)
        summary = on_dask.coreset(chunks.times(earlier), self._reader(), recipe, self._job(seed))
        remember_input(self, X, count_channels(X))
        self._keep({0: summary}, len(X), seed, Form(False, X.ndim == 3, X.shape[1]))
        return WeightedSeries(X, on_dask.multipliers_of(summary, chunks))

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Pick the coreset.

        Parameters
        ----------
        X : array, list of series or Dask array
            An array is (n, length) or (n, length, n_channels).
        y : None
            Ignored.
        sample_weight : array-like of shape (n,), default=None
            Non-negative weights. A whole weight equals repeating the row.

        Returns
        -------
        self
            The fitted sampler.
        """
        self.fit_transform(X, sample_weight=sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> WeightedSeries:
        """Fit, and return every row with its multiplier, which is zero off the coreset."""
        fit = self._fit_on_dask if is_dask(unwrap(X)[0]) else self._fit_in_memory
        result = fit(X, sample_weight, self._recipe(), self._new_seed())
        self._final = self._levels[0]  # it has the final size already
        result.needs_weights = sample_weight is not None
        return result

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Add a batch of any size to the coreset, with the arguments of :meth:`fit`.

        Memory grows with the logarithm of the rows seen, and `sample_indices_` counts
        rows across the batches.
        """
        X, earlier = unwrap(X)
        recipe, data = self._recipe().for_merging(), self._read(X)
        weights = check.combined_weights(sample_weight, earlier, len(data))
        form = data.layout.form
        if hasattr(self, "n_samples_seen_"):
            check_like_fit(self, X, data.series.n_channels)
            levels, seed, seen = self._summaries(), self._seed, self.n_samples_seen_
            form = Form._make(map(max, form, self._form))
        else:
            levels, seed, seen = {}, self._new_seed(), 0
        with round_progress(self) as report:
            job = replace(self._job(seed, seen, 1), report=report)
            levels = push(levels, summarize(data.series, weights, recipe, job, seen), recipe, job)
        if not seen:
            self._remember(X, data)
        self._keep(levels, seen + len(data), seed, form)
        return self

    def transform(self, X: Any) -> Any:
        """Return every row, without weights, so that later steps predict for all."""
        X, _ = unwrap(X)
        if is_dask(X):
            check_like_fit(self, X, count_channels(X))
            return X
        return super().transform(X)

    def _summaries(self) -> dict[int, Summary]:
        return {level: Summary(*parts) for level, parts in self._levels.items()}

    def _summary(self) -> Summary:
        """Return the coreset. After batches, it is merged when it is first asked for."""
        check_is_fitted(self)
        if self._final is None:
            oldest_first = [one for _, one in sorted(self._summaries().items(), reverse=True)]
            as_fitted = DTWCoresetSampler(**self._settings, n_jobs=self.n_jobs)
            job = as_fitted._job(self._seed, self.n_samples_seen_, 2)
            self._final = tuple(merge(oldest_first, as_fitted._recipe(), job))
        summary = Summary(*self._final)
        check.check_some_weight(summary.weights)
        return summary

    def __dir__(self) -> Iterable[str]:
        """Leave out what is not computed yet, since a notebook reads all that is listed."""
        pending = _FROM_THE_CORESET if vars(self).get("_final") is None else set()
        names = set(dir(type(self))) - pending - {"center_length_"} | set(vars(self))
        return [name for name in names if hasattr(self, name)]  # as scikit-learn's does

    @cached_property
    def center_length_(self) -> int:
        """`center_length`, or the default for the series that the coreset stands for."""
        check_is_fitted(self)
        given = self._settings["center_length"]
        return given or center_length_for(join(list(self._summaries().values())))

    @property
    def coreset_(self) -> np.ndarray | list[np.ndarray]:
        """The chosen series: an array, or a list if the input was a ragged one."""
        series, form = self._summary().series, Form._make(self._form)
        if self._settings["trailing_nan"] == "missing" and (series.lengths < form.width).any():
            form = form._replace(is_ragged=True)  # padding would read as gaps
        return form.arrange(series)

    @property
    def sample_indices_(self) -> np.ndarray:
        """The chosen series' rows in the input. Of merged equal series, the first is listed."""
        return self._summary().rows.copy()

    @property
    def sample_weight_(self) -> np.ndarray:
        """The chosen series' weights, which add up to about the input's."""
        return self._summary().weights.copy()
