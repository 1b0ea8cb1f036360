"""Vectors of 64 bytes: LLVM's generic ``<8 x double>``, or ``<16 x float>``.

No instruction set is named, so LLVM lowers them to AVX-512, AVX2, SSE or NEON.
A function decorated with `vector_code` runs once, while Numba compiles its caller:
arithmetic on its `Vector` arguments emits instructions, and its Python loops and
branches are resolved on the spot. Its arguments arrive as

=======================  ==================================================
in the kernel            in the function
=======================  ==================================================
a vector, or a float     a `Vector`
several vectors          a list of `Vector`
a flat array             a `Buffer`
an integer               an `Index`
``constant(n)``          the Python int ``n``
a named tuple            the same tuple, of the above
None                     None
=======================  ==================================================

A call's vectors have the precision of its first argument that has one.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model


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
_INTEGER = ir.IntType(64)
INTEGERS = ir.VectorType(_INTEGER, LANES)
_LLVM_VECTORS = {
    types.float64: DOUBLES,
    types.float32: ir.VectorType(ir.FloatType(), FLOAT32_LANES),
}


class _Vectors(types.Type):
    def __init__(self, count: int, dtype: types.Float) -> None:
        self.count, self.dtype = count, dtype
        super().__init__(name=f"Vectors({count}, {dtype})")


@register_model(_Vectors)
class _VectorsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vectors) -> None:
        super().__init__(manager, kind, ir.ArrayType(_LLVM_VECTORS[kind.dtype], kind.count or 1))


# What `vector_code` may return besides a Numba type: this many vectors.
VECTOR, STRIP = 0, HEIGHT  # zero stands for a single vector, which is not in a list
LIKE_LAST = -1  # as many as its last argument has or, if that is a `constant`, says


def constant(number: int) -> tuple[int, ...]:
    """Carry a number in a type, so that kernels are specialised on it."""
    return (0,) * number


ON = constant(1)  # a switch that is compiled in; None compiles it out


def _call(builder: ir.IRBuilder, name: str, returns: ir.Type, values: list[ir.Value]) -> ir.Value:
    kind = ir.FunctionType(returns, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, values)


def _splat(builder: ir.IRBuilder, kind: ir.VectorType, number: ir.Value) -> Vector:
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
        return self.like(_call(self.builder, name, kind, values))

    def root_by_newton(self) -> Vector:
        """Take a square root with multiplications, which run beside the slow root unit."""
        if not _WIDE or self.value.type != DOUBLES:
            return self.apply("sqrt")
        arguments = [self.value, self.value, ir.IntType(LANES)(-1)]
        inverse = self.like(_call(self.builder, "x86.avx512.rsqrt14.pd.512", DOUBLES, arguments))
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


class Buffer:
    """A flat array, addressed in slots: a vector of floats, or one integer."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self.context, self.builder = context, builder
        self.array = context.make_array(kind)(context, builder, value)
        self.vector: Any = _LLVM_VECTORS.get(kind.dtype)
        self.item_bits = kind.dtype.bitwidth
        self.slot_size = 1 if self.vector is None else self.vector.count

    def _address(self, item: Index | int, kind: ir.Type) -> ir.Value:
        builder = self.builder
        item = Index(builder, _INTEGER(0)) + item
        if config.BOUNDSCHECK:  # type: ignore[attr-defined]
            size = (
                kind.width // self.item_bits
                if isinstance(kind, ir.IntType)
                else getattr(kind, "count", 1)
            )
            items = item.value, (item + size + -1).value
            beyond = [builder.icmp_unsigned(">=", end, self.array.nitems) for end in items]
            with builder.if_then(builder.or_(*beyond)):
                self.context.call_conv.return_user_exc(
                    builder, IndexError, ("vector access is out of bounds",)
                )
        return builder.bitcast(builder.gep(self.array.data, [item.value]), kind.as_pointer())

    def __getitem__(self, slot: Index | int) -> Vector:
        address = self._address(slot * self.slot_size, self.vector)
        return Vector(self.builder, self.builder.load(address, align=1))

    def __setitem__(self, slot: Index | int, value: ir.Value) -> None:
        self.write(slot * self.slot_size, value)

    def write(self, item: Index | int, value: ir.Value) -> None:
        self.builder.store(value, self._address(item, value.type), align=1)

    def read(self, start: Index, size: Index, offset: Index) -> tuple[Vector, ir.Value]:
        """Return eight doubles from any offset into some items, and which are among those."""
        build, item = self.builder, start + offset
        self._address(start + size + -1, ir.DoubleType())  # for its bounds check
        first, stop = (_splat(build, INTEGERS, index.value).value for index in (offset, size))
        inside = build.icmp_unsigned("<", build.add(first, INTEGERS(list(range(LANES)))), stop)
        address = build.bitcast(build.gep(self.array.data, [item.value]), DOUBLES.as_pointer())
        arguments = [address, ir.IntType(32)(1), inside, DOUBLES(None)]
        return Vector(build, _call(build, "masked.load.v8f64.p0", DOUBLES, arguments)), inside

    def repeated(self, item: Index) -> Vector:
        """Return one item in every lane."""
        number = self.builder.load(self._address(item, self.vector.element))
        return _splat(self.builder, self.vector, number)

    def gather(self, items: Buffer) -> Vector:
        """Return a vector of the items whose numbers an array of integers lists."""
        build, vector = self.builder, self.vector(None)
        for lane in range(self.slot_size):
            item = Index(build, build.load(items._address(lane, _INTEGER)))
            number = build.load(self._address(item, self.vector.element))
            vector = build.insert_element(vector, number, _INTEGER(lane))
        return Vector(build, vector)

    def rounded(self, doubles: Vector) -> Vector:
        """Return eight doubles in this buffer's precision."""
        if self.vector == DOUBLES:
            return doubles
        return doubles.like(
            self.builder.fptrunc(doubles.value, ir.VectorType(ir.FloatType(), LANES))
        )


def _precision(kinds: Any) -> types.Float | None:
    for kind in kinds:
        if isinstance(kind, types.BaseNamedTuple):
            return _precision(kind)
        if isinstance(kind, _Vectors | types.Array):
            return kind.dtype
    return None


def _unwrap(context: Any, builder: Any, dtype: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, _Vectors):
        vectors = [Vector(builder, part) for part in cgutils.unpack_tuple(builder, value)]
        return vectors[0] if kind.count == VECTOR else vectors
    if isinstance(kind, types.Float):
        return _splat(builder, _LLVM_VECTORS[dtype], context.cast(builder, value, kind, dtype))
    if isinstance(kind, types.Array):
        return Buffer(context, builder, kind, value)
    if isinstance(kind, types.BaseNamedTuple):
        named: Any = kind
        parts = zip(named, cgutils.unpack_tuple(builder, value), strict=True)
        return named.instance_class(*(_unwrap(context, builder, dtype, *part) for part in parts))
    if isinstance(kind, types.UniTuple):
        return kind.count
    return None if kind == types.none else Index(builder, value)


def _wrap(context: Any, builder: Any, kind: Any, result: Any) -> ir.Value:
    if isinstance(kind, _Vectors):
        vectors = [result] if kind.count == VECTOR else result
        return cgutils.pack_array(builder, [vector.value for vector in vectors])
    if isinstance(result, int):
        return context.get_constant(kind, result)
    if isinstance(result, Index):
        return result.value
    return context.get_dummy_value() if result is None else result


def vector_code(returns: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn a function that emits vector instructions into one that kernels call."""

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(signature.args, values, strict=True)
            dtype = _precision(signature.args) or types.float64
            result = emit(*(_unwrap(context, builder, dtype, *pair) for pair in pairs))
            return _wrap(context, builder, signature.return_type, result)

        def resolve(typing_context: Any, *kinds: Any) -> Any:
            dtype = _precision(kinds) or types.float64
            kind = returns
            if isinstance(returns, int):
                kind = _Vectors(kinds[-1].count if returns == LIKE_LAST else returns, dtype)
            return kind(*kinds), generate

        # Numba matches arguments by signature, less the leading typing context.
        own = inspect.signature(resolve).parameters["typing_context"]
        parameters = [own, *inspect.signature(emit).parameters.values()]
        resolve.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        resolve.__name__ = emit.__name__
        return intrinsic(resolve)

    return decorate


@vector_code(types.boolean)
def is_on(switch: Any) -> bool:
    return switch is not None


@vector_code(types.int64)
def lanes_of(buffer: Buffer) -> int:
    """Return the items in a slot, as a number that the compiler folds in."""
    return buffer.slot_size


@vector_code(VECTOR)
def load(buffer: Buffer, slot: Index) -> Vector:
    return buffer[slot]


@vector_code(types.none)
def store(buffer: Buffer, slot: Index, vector: Vector) -> None:
    buffer[slot] = vector.value
