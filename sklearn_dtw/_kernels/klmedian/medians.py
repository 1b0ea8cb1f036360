"""The point that minimises a weighted sum of p-th powers of distances."""

import math
from typing import Any

import numpy as np

from ..jit import kernel, lean_helper

_MAX_STEPS = 100
_TOLERANCE = 1e-6


@lean_helper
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
        if squared < least and weights[index]:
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


@lean_helper
def _move_to_front(
    values: np.ndarray, weights: np.ndarray, low: Any, high: Any, pivot: float, or_equal: bool
) -> tuple[Any, float]:
    """Partition without branching; return where the small values end, and their weight."""
    end, total = low, 0.0
    for index in range(low, high):
        value, weight = values[index], weights[index]
        values[index], weights[index] = values[end], weights[end]
        values[end], weights[end] = value, weight
        is_small = (value < pivot) | (or_equal & (value == pivot))
        end += np.uint64(is_small)
        total += weight * is_small
    return end, total


@lean_helper
def _weighted_median(values: np.ndarray, weights: np.ndarray, otherwise: float) -> float:
    """Select the lower median, reordering both arrays. Without weight there is none."""
    needed = 0.0
    for index in range(len(values)):
        needed += weights[index] / 2
    if needed == 0:
        return otherwise
    low, high = np.uint64(0), np.uint64(len(values))
    one = np.uint64(1)
    while True:
        pivot = values[(low + high) >> one]
        below_end, below = _move_to_front(values, weights, low, high, pivot, False)
        if below >= needed and below_end > low:
            high = below_end
            continue
        equal_end, equal = _move_to_front(values, weights, below_end, high, pivot, True)
        if below + equal >= needed or equal_end == high:
            return pivot
        low, needed = equal_end, needed - below - equal


@kernel
def weighted_medians(
    values: np.ndarray, weights: np.ndarray, bounds: np.ndarray, medians: np.ndarray
) -> None:
    """Write the median of each group of consecutive values that has weight."""
    for group in range(len(medians)):
        members = slice(bounds[group], bounds[group + 1])
        medians[group] = _weighted_median(values[members], weights[members], medians[group])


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


@kernel
def deal_points(
    observed: np.ndarray,
    starts: np.ndarray,
    member_weights: np.ndarray,
    center_steps: np.ndarray,
    series_steps: np.ndarray,
    sizes: np.ndarray,
    cursors: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Write each point of some paths at its centre step's cursor. A gap weighs nothing."""
    read = 0
    for member in range(len(starts)):
        for cell in range(read, read + sizes[member]):
            step, source = center_steps[cell], starts[member] + series_steps[cell]
            at, weight = cursors[step], member_weights[member]
            cursors[step] += 1
            for channel in range(points.shape[1]):
                value = observed[source, channel]
                points[at, channel] = value if value == value else 0.0
                weight *= value == value
            weights[at] = weight
        read += sizes[member]
