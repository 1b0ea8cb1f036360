"""Calling vector code from kernels.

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

import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from .buffer import Buffer
from .vector import HEIGHT, LLVM_VECTORS, Index, Vector, splat


class _Vectors(types.Type):
    def __init__(self, count: int, dtype: types.Float) -> None:
        self.count, self.dtype = count, dtype
        super().__init__(name=f"Vectors({count}, {dtype})")


@register_model(_Vectors)
class _VectorsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vectors) -> None:
        super().__init__(manager, kind, ir.ArrayType(LLVM_VECTORS[kind.dtype], kind.count or 1))


# What `vector_code` may return besides a Numba type: this many vectors.
VECTOR, STRIP = 0, HEIGHT  # zero stands for a single vector, which is not in a list
LIKE_LAST = -1  # as many as its last argument has or, if that is a `constant`, says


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
        return splat(builder, LLVM_VECTORS[dtype], context.cast(builder, value, kind, dtype))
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
