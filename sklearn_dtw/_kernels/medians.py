"""The point that minimises a weighted sum of p-th powers of distances."""

import math

import numpy as np

from .jit import helper, kernel

_MAX_STEPS = 100
_TOLERANCE = 1e-7


@helper
def _survey(
    points: np.ndarray, weights: np.ndarray, p: float, at: np.ndarray, step: np.ndarray
) -> tuple[float, int]:
    """Return the cost at a point and its nearest neighbour; write Weiszfeld's step."""
    cost = mass = resting = 0.0
    nearest, least = 0, math.inf
    for channel in range(len(at)):
        step[channel] = 0.0
    for index in range(len(points)):
        squared = 0.0
        for channel in range(len(at)):
            squared += (points[index, channel] - at[channel]) ** 2
        if squared < least:
            nearest, least = index, squared
        if squared == 0:
            resting += weights[index]
            continue
        pull = weights[index]
        if p != 2:
            pull = pull / math.sqrt(squared) if p == 1 else pull * squared ** (p / 2 - 1)
        cost += pull * squared
        mass += pull
        for channel in range(len(at)):
            step[channel] += pull * (points[index, channel] - at[channel])
    force = 0.0
    for channel in range(len(at)):
        force += step[channel] ** 2
    # Points right at the spot hold a median back by their weight (Vardi and Zhang).
    share = 1 / max(p - 1, 1.0)
    if p == 1:
        share = max(1 - resting / math.sqrt(force), 0.0) if force else 0.0
    elif p == 2:
        mass += resting
    for channel in range(len(at)):
        step[channel] *= share / mass if mass else 0.0
    return cost, nearest


@kernel
def power_centers(
    points: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    p: float,
    centers: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Improve the centre of each group of consecutive points. No cost ever rises."""
    trial, step = scratch[0], scratch[1]
    for group in range(len(centers)):
        members = slice(bounds[group], bounds[group + 1])
        own, center = points[members], centers[group]
        if len(own) == 0:
            continue
        for channel in range(len(center)):
            trial[channel] = center[channel]
        best, settled = math.inf, False
        for _ in range(_MAX_STEPS):
            cost, nearest = _survey(own, weights[members], p, trial, step)
            improved, was_settled = cost < best, settled
            settled = abs(best - cost) <= _TOLERANCE * cost
            best = min(best, cost)
            for channel in range(len(center)):
                if improved:
                    center[channel] = trial[channel]
                    trial[channel] += step[channel]
                else:
                    trial[channel] = (trial[channel] + center[channel]) / 2
                if settled:  # a median often lies on a point, which steps only approach
                    trial[channel] = own[nearest, channel]
            if was_settled:
                break
