"""Vectors of 64 bytes: LLVM's generic ``<8 x double>``, or ``<16 x float>``.

LLVM lowers them to AVX-512, AVX2, SSE or NEON. Arithmetic on a `Vector` emits instructions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils


def _has_wide_registers() -> bool:
    features = config.CPU_FEATURES  # type: ignore[attr-defined]
    if features is None:
        features = binding.get_host_cpu_features().flatten()
    return "+avx512f" in features


VECTOR_BYTES = 64
LANES, FLOAT32_LANES = VECTOR_BYTES // 8, VECTOR_BYTES // 4
_WIDE = _has_wide_registers()
# Table rows that advance together: as many as stay in registers.
HEIGHT = 8 if _WIDE else 3
# The bit that stands for each lane of doubles in `Vector.below`. Where a vector spans two
# registers, this order lets a single shuffle merge them. Floats keep their own order.
LANE_BIT = tuple(range(LANES)) if _WIDE else (0, 1, 4, 5, 2, 3, 6, 7)

DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
INTEGER = ir.IntType(64)
INTEGERS = ir.VectorType(INTEGER, LANES)
LLVM_VECTORS = {types.float64: DOUBLES, types.float32: ir.VectorType(ir.FloatType(), FLOAT32_LANES)}


def constant(number: int) -> tuple[int, ...]:
    """Carry a number in a type, so that kernels are specialised on it."""
    return (0,) * number


ON = constant(1)  # a switch that is compiled in; None compiles it out


def call_llvm(
    builder: ir.IRBuilder, name: str, returns: ir.Type, values: list[ir.Value]
) -> ir.Value:
    kind = ir.FunctionType(returns, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, values)


def splat(builder: ir.IRBuilder, kind: ir.VectorType, number: ir.Value) -> Vector:
    first = Vector(builder, builder.insert_element(kind(None), number, ir.IntType(32)(0)))
    return first.shuffle(first, [0] * kind.count)


class Vector:
    """One value for each lane. Operators emit the matching instruction."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value = builder, value

    @property
    def n_lanes(self) -> int:
        return self.value.type.count

    def like(self, other: Vector | float | ir.Value) -> Vector:
        if isinstance(other, Vector):
            return other
        if isinstance(other, float):
            other = ir.Constant(self.value.type, [other] * self.n_lanes)
        return Vector(self.builder, other)

    def _emit(self, instruction: Callable[..., Any], other: Vector | float) -> Vector:
        # "contract" allows fused multiply-add and nothing else: NaN and inf stay exact.
        value = instruction(self.value, self.like(other).value, flags=("contract",))
        return self.like(value)

    def __add__(self, other: Vector | float) -> Vector:
        return self._emit(self.builder.fadd, other)

    def __sub__(self, other: Vector | float) -> Vector:
        return self._emit(self.builder.fsub, other)

    def __mul__(self, other: Vector | float) -> Vector:
        return self._emit(self.builder.fmul, other)

    def __truediv__(self, other: Vector | float) -> Vector:
        return self._emit(self.builder.fdiv, other)

    def __lt__(self, other: Vector | float) -> ir.Value:
        return self.builder.fcmp_ordered("<", self.value, self.like(other).value)

    def below(self, other: Vector) -> ir.Value:
        """Compare into one bit for each lane. A lane where both are infinite is undefined."""
        build, word = self.builder, ir.IntType(32)
        if _WIDE or self.value.type != DOUBLES:
            return build.bitcast(self < other, ir.IntType(self.n_lanes))
        # The sign of a difference leaves the compare units free for the minima.
        words = build.bitcast((self - other).value, ir.VectorType(word, 2 * LANES))
        picks = ir.Constant(ir.VectorType(word, LANES), [2 * b + 1 for b in LANE_BIT])
        signs = build.shuffle_vector(words, words, picks)
        negative = build.icmp_signed("<", signs, signs.type(None))
        return build.bitcast(negative, ir.IntType(LANES))

    def differs_from(self, other: Vector) -> ir.Value:
        return self.builder.fcmp_ordered("!=", self.value, other.value)

    def all(self, mask: ir.Value) -> ir.Value:
        flags = self.builder.bitcast(mask, ir.IntType(self.n_lanes))
        return self.builder.icmp_unsigned("==", flags, flags.type(2**self.n_lanes - 1))

    def is_nan(self) -> ir.Value:
        return self.builder.fcmp_unordered("uno", self.value, self.value)

    def where(self, mask: ir.Value, otherwise: Vector | float) -> Vector:
        """Keep the lanes in `mask`, and take the rest from `otherwise`."""
        other = self.like(otherwise).value
        return self.like(self.builder.select(mask, self.value, other))

    def at_most(self, other: Vector | float) -> Vector:
        return self.where(self < other, other)

    def cheaper(self, other: Vector) -> Vector:
        """`at_most` for numbers that are never negative, and so sort as their bits do.

        AVX-512 takes a minimum of integers in other units, so a mix of both runs fastest.
        """
        if not _WIDE:
            return self.at_most(other)
        build = self.builder
        integers = ir.VectorType(ir.IntType(8 * VECTOR_BYTES // self.n_lanes), self.n_lanes)
        own, theirs = (build.bitcast(vector.value, integers) for vector in (self, other))
        least = build.select(build.icmp_unsigned("<", own, theirs), own, theirs)
        return self.like(build.bitcast(least, self.value.type))

    def at_least(self, other: Vector | float) -> Vector:
        return self.where(self.like(other) < self, other)

    def apply(self, name: str, *others: Vector) -> Vector:
        """Call one of LLVM's element-wise functions, such as ``sqrt``."""
        kind, values = self.value.type, [vector.value for vector in (self, *others)]
        name += f".v{self.n_lanes}{kind.element.intrinsic_name}"
        return self.like(call_llvm(self.builder, name, kind, values))

    def root_by_newton(self) -> Vector:
        """Take a square root with multiplications, which run beside the slow root unit."""
        if not _WIDE or self.value.type != DOUBLES:
            return self.apply("sqrt")
        arguments = [self.value, self.value, ir.IntType(LANES)(-1)]
        inverse = self.like(
            call_llvm(self.builder, "x86.avx512.rsqrt14.pd.512", DOUBLES, arguments)
        )
        root, half = self * inverse, inverse * 0.5
        error = self.like(0.5) - root * half
        root, half = root * error + root, half * error + half
        root = (self - root * root) * half + root
        return self.where(root.is_nan(), root)  # zero and infinity are their own roots

    def plus(self, other: Vector) -> Vector:
        """Add, and fuse a product into the sum even if it is used twice, as LLVM would not."""
        if getattr(self.value, "opname", None) != "fmul":
            return self + other
        first, second = map(self.like, self.value.operands)
        return first.apply("fmuladd", second, other)

    def plus_unfused(self, other: Vector) -> Vector:
        return self.like(self.builder.fadd(self.value, other.value))

    def shuffle(self, other: Vector, order: list[int]) -> Vector:
        """Pick lanes by number from this vector followed by `other`."""
        picks = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
        return self.like(self.builder.shuffle_vector(self.value, other.value, picks))


class Index:
    """An integer that is known only when the kernel runs."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value = builder, value

    def _operand(self, other: Index | int) -> ir.Value:
        return other.value if isinstance(other, Index) else self.value.type(other)

    def __add__(self, other: Index | int) -> Index:
        return Index(self.builder, self.builder.add(self.value, self._operand(other)))

    def __mul__(self, other: Index | int) -> Index:
        return Index(self.builder, self.builder.mul(self.value, self._operand(other)))


def add_up(count: Index | int, terms: list[Callable[[Any], Vector]]) -> Iterator[Vector]:
    """Yield each term's sum over ``range(count)``.

    An int is unrolled, and a sum is emitted only when it is asked for, which keeps few
    registers in use. Otherwise all sums share one loop.
    """
    if isinstance(count, int):
        yield from (sum(map(term, range(1, count)), start=term(0)) for term in terms)
        return
    builder, one = count.builder, count.value.type(1)
    totals = [cgutils.alloca_once_value(builder, term(0).value) for term in terms]
    with cgutils.for_range_slice(builder, one, count.value, one) as (number, _):
        for term, total in zip(terms, totals, strict=True):
            builder.store((term(Index(builder, number)) + builder.load(total)).value, total)
    yield from (Vector(builder, builder.load(total)) for total in totals)
