"""Fitting the imputer: keeping donors, completing them from each other, and learning trust."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._engine.collection import Collection
from ..._engine.gaps.filling import interpolated
from ..job import Job
from ..weighted import canonical
from .donors import complete_if_enough
from .guides import DonorCounts
from .pipeline import Filler
from .rules import Rules
from .templates import template_of
from .trials import make_trials
from .trust import learned_trust

# Donors that are combined without warping. The time of a regression grows with their square,
# and doubles at a power of two, whose rows compete for the same places in the cache.
N_UNWARPED = 120
# Gappy donors are filled from their mean, and then this often from each other. With more
# rounds they come to echo each other's values, and the trials no longer see their errors.
_ROUNDS = 1
# Trials are made on complete series alone if there are this many.
_ENOUGH_FOR_TRIALS = 24


class FittedImputer(NamedTuple):
    donors: Collection  # end to end, and filled; `unfilled` opens their gaps again
    trust: np.ndarray


def _chosen_donors(
    series: Collection, gappy: np.ndarray, limit: int, rng: np.random.Generator
) -> Collection:
    """Return up to `limit` series: complete ones first, and only those if they are enough."""
    rows = complete_if_enough(len(series), gappy, limit)
    keys = np.isin(rows, gappy) + rng.random(len(rows))
    return series.take(rows[np.sort(np.argsort(keys)[:limit])]).compact()


def fit_imputer(
    series: Collection,
    gappy_rows: np.ndarray,
    limit: int,
    counts: DonorCounts,
    job: Job,
    advance: Callable[[float], Any],
) -> FittedImputer:
    """`advance` is told each further share of the work that is done."""
    distinct, places = canonical(series, np.ones(len(series)))
    series, gappy_rows = distinct.series, np.unique(places[gappy_rows])
    donors = _chosen_donors(series, gappy_rows, limit, job.rng)
    gappy, everyone = donors.with_gaps(), np.arange(len(donors))
    complete = np.delete(everyone, gappy)
    tried = complete if len(complete) >= _ENOUGH_FOR_TRIALS else everyone
    trials = make_trials(donors.take(tried), series.take(gappy_rows))
    filled, n_fills = interpolated(donors), 1 + _ROUNDS if len(gappy) else 0
    rules = Rules.of(filled)

    def report(share: float) -> None:
        advance(share / (2 * n_fills + 1))

    def learn(pool: Collection, places: np.ndarray) -> tuple[Filler, np.ndarray]:
        filler = Filler.of(pool, counts, job.metric)
        evidence = filler.evidence(trials, places[tried[trials.rows]], job.n_jobs, report)
        return filler, learned_trust(evidence)

    for number in range(n_fills):
        pool = filled if number else Collection.of([template_of(filled, np.ones(len(donors)))])
        places = everyone if number else np.full(len(donors), -1)
        (filler, trust), values = learn(pool, places), donors.values.copy()
        filler.fill_into(
            values, donors.take(gappy), trust, rules, job.n_jobs, places[gappy], report
        )
        filled = Collection(values, donors.starts, donors.lengths, donors.values)
    return FittedImputer(filled, learn(filled, everyone)[1])


def places_among(donors: Collection, series: Collection) -> np.ndarray:
    """Return the donor that each gappy series became, or -1. Its filling is no evidence."""
    donors = donors.unfilled()
    places = {_key(donors[row]): row for row in donors.with_gaps()}
    return np.array([places.get(_key(x), -1) if places else -1 for x in series], dtype=np.int64)


def _key(x: np.ndarray) -> bytes:
    return np.nan_to_num(x + 0.0, nan=np.inf).tobytes()  # adding 0 turns -0 into 0
