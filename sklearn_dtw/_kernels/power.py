"""Norms and their powers. LLVM's own ``pow`` would call C lane by lane."""

import math
import struct
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from llvmlite import ir

from .vector import DOUBLES, INTEGERS, LANES, Vector, add_up

# Sums of absolute differences often tie exactly. Costs within this factor count as
# equal, so that rounding, and with it the data's units, does not decide between them.
TIE = 1 + 1e-10
_MANTISSA_BITS = 52
_EXPONENT_BIAS = 1023
# Adding this to a whole number puts that number in the low bits of the sum.
_SHIFTER = 2.0**_MANTISSA_BITS
_TINY = 2.0**-1022


def _integers(number: int) -> ir.Constant:
    return ir.Constant(INTEGERS, [number] * LANES)


def _bits_of(number: float) -> int:
    return int(struct.unpack("q", struct.pack("d", number))[0])


def _polynomial(x: Vector, coefficients: list[float]) -> Vector:
    total = x.like(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = total * x + coefficient
    return total


def _log2(x: Vector) -> Vector:
    """Split x into 2 ** e * m with m near 1; log(m) is 2 * atanh((m - 1) / (m + 1))."""
    build, root_half = x.builder, _bits_of(math.sqrt(0.5))
    bits = build.bitcast(x.value, INTEGERS)
    bits = build.add(bits, _integers(_bits_of(1.0) - root_half))
    biased = build.lshr(bits, _integers(_MANTISSA_BITS))
    shifted = build.bitcast(build.or_(biased, _integers(_bits_of(_SHIFTER))), DOUBLES)
    exponent = x.like(shifted) - (_SHIFTER + _EXPONENT_BIAS)
    fraction = build.and_(bits, _integers(2**_MANTISSA_BITS - 1))
    mantissa = x.like(build.bitcast(build.add(fraction, _integers(root_half)), DOUBLES))
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    series = [2 / math.log(2) / odd for odd in range(1, 19, 2)]
    return ratio * _polynomial(ratio * ratio, series) + exponent


def _exp2(x: Vector) -> Vector:
    """Split x into a whole number, which becomes the exponent, and a small rest."""
    build, offset = x.builder, _SHIFTER + _EXPONENT_BIAS
    x = x.at_least(-float(_EXPONENT_BIAS)).at_most(_EXPONENT_BIAS + 1.0)
    shifted = x + offset
    bits = build.shl(build.bitcast(shifted.value, INTEGERS), _integers(_MANTISSA_BITS))
    series = [math.log(2) ** n / math.factorial(n) for n in range(13)]
    return _polynomial(x - (shifted - offset), series) * build.bitcast(bits, DOUBLES)


def _real_power(base: Vector, exponent: Vector) -> Vector:
    """Raise a base in [0, inf] to a positive power."""
    power = _exp2(_log2(base) * exponent).where(base < math.inf, math.inf)
    return base.like(0.0).where(base < _TINY, power)


def norms_to_power(
    differences: list[Callable[[Any], Vector]], channels: Any, p: Any
) -> Iterator[Vector]:
    """Emit ``||d|| ** p`` for each d, given functions that emit each channel of it."""

    def square(difference: Callable[[Any], Vector], channel: Any) -> Vector:
        part = difference(channel)
        return part * part

    squares = add_up(channels, [partial(square, difference) for difference in differences])
    for number, (difference, squared) in enumerate(zip(differences, squares, strict=True)):
        if isinstance(p, Vector):
            yield _real_power(squared, p * 0.5)
            continue
        factors = [squared] * (p // 2)
        if p % 2 and channels == 1:
            factors += [difference(0).apply("fabs")]
        elif p % 2:  # the two ways use different units of the processor, so they take turns
            factors += [squared.root_by_newton() if number % 2 else squared.apply("sqrt")]
        yield math.prod(factors[1:], start=factors[0])
