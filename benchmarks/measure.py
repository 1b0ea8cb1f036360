"""Timing and printing."""

import time
import timeit

import numpy as np


def once(function, *arguments):
    """Return the seconds and the result of one call."""
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def seconds(function):
    """Return a warm call's best time. Short calls are repeated more."""
    function()
    first, _ = once(function)
    if first > 1:
        return first
    number = max(int(0.02 / first), 1)
    return min(timeit.repeat(function, number=number, repeat=2 if first > 0.2 else 6)) / number


def briefly(function):
    """Return the best time of the calls that fit in 50 ms, for a function that is compiled."""
    times = [once(function)[0]]
    while sum(times) < 0.05:
        times.append(once(function)[0])
    return min(times)


def geometric_mean(values):
    return float(np.exp(np.nanmean(np.log(values))))


def show(*cells):
    """Print one row of a table."""
    texts = [f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"{texts[0]:<44}" + " ".join(f"{text:>12}" for text in texts[1:]), flush=True)


def show_means(rows):
    show("geometric mean", *(geometric_mean(column) for column in zip(*rows, strict=True)))
