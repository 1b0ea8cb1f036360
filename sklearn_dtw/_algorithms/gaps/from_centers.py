"""A clusterer's `fill_gaps`: the pipeline, with the centres' templates as its donors."""

from typing import NamedTuple

import numpy as np

from ..._engine.collection import Collection
from ..._engine.gaps.filling import interpolated
from ..._engine.metric import Metric
from .donors import complete_if_enough
from .guides import DonorCounts
from .pipeline import Filler
from .rules import Rules
from .templates import Members, mean_and_residuals
from .trials import make_trials
from .trust import NO_EVIDENCE, learned_trust

# Directions in which a template may bend: those in which its members vary most.
_VARIATIONS = 6
# A series is filled from about two centres' worth of variants.
_DONOR_COUNTS = DonorCounts(unwarped=24, warped=4)
# For trials the members are split this many ways, so that none is part of its own template.
_FOLDS = 4


def variants_of(members: Members) -> Collection:
    """Return each cluster's template, also as bent each way along its members' main variations."""
    variants = []
    for label in np.unique(members.labels):
        own = members.series.take(np.flatnonzero(members.labels == label))
        own = own.take(complete_if_enough(len(own), own.unfilled().with_gaps(), len(own)))
        template, residuals = mean_and_residuals(own, np.ones(len(own)))
        _, sizes, directions = np.linalg.svd(residuals.reshape(len(own), -1), full_matrices=False)
        count = min(_VARIATIONS, len(own) - 1)
        bends = (sizes[:count, None] * directions[:count]).reshape(-1, *template.shape)
        variants += [template, *(template + bends), *(template - bends)]
    return Collection.of(variants)


def trust_in_templates(members: Members, metric: Metric, n_jobs: int | None) -> np.ndarray:
    """Learn trust from trials on the members, which are filled from the others' templates."""
    (series, labels), evidence = members, NO_EVIDENCE
    unfilled = series.unfilled()
    trials = make_trials(unfilled, unfilled.take(unfilled.with_gaps()))
    folds = np.arange(len(series)) % _FOLDS
    for fold in np.unique(folds) if len(series) > 1 else []:
        others = folds != fold
        templates = variants_of(Members(series.take(others), labels[others]))
        filler, part = Filler.of(templates, _DONOR_COUNTS, metric), trials.of(~others)
        evidence = evidence.plus(filler.evidence(part, np.full(len(part.rows), -1), n_jobs))
    return learned_trust(evidence)


class TemplateFiller(NamedTuple):
    filler: Filler
    trust: np.ndarray
    rules: Rules

    @classmethod
    def of(cls, members: Members, trust: np.ndarray, metric: Metric) -> "TemplateFiller":
        rules = Rules.of(interpolated(members.series.unfilled()))
        return cls(Filler.of(variants_of(members), _DONOR_COUNTS, metric), trust, rules)

    def fill_into(self, out: np.ndarray, series: Collection, n_jobs: int | None) -> None:
        self.filler.fill_into(out, series, self.trust, self.rules, n_jobs)
