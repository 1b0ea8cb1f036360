"""Flat arrays, as vector code reads and writes them."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import config

from .vector import DOUBLES, INTEGER, INTEGERS, LANES, LLVM_VECTORS, Index, Vector, call_llvm, splat


class Buffer:
    """A flat array, addressed in slots: a vector of floats, or one integer."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self.context, self.builder = context, builder
        self.array = context.make_array(kind)(context, builder, value)
        self.vector: Any = LLVM_VECTORS.get(kind.dtype)
        self.item_bits = kind.dtype.bitwidth
        self.slot_size = 1 if self.vector is None else self.vector.count

    def _address(self, item: Index | int, kind: ir.Type) -> ir.Value:
        builder = self.builder
        item = Index(builder, INTEGER(0)) + item
        if config.BOUNDSCHECK:  # type: ignore[attr-defined]
            is_integer = isinstance(kind, ir.IntType)
            size = kind.width // self.item_bits if is_integer else getattr(kind, "count", 1)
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
        first, stop = (splat(build, INTEGERS, index.value).value for index in (offset, size))
        inside = build.icmp_unsigned("<", build.add(first, INTEGERS(list(range(LANES)))), stop)
        address = build.bitcast(build.gep(self.array.data, [item.value]), DOUBLES.as_pointer())
        arguments = [address, ir.IntType(32)(1), inside, DOUBLES(None)]
        return Vector(build, call_llvm(build, "masked.load.v8f64.p0", DOUBLES, arguments)), inside

    def repeated(self, item: Index) -> Vector:
        """Return one item in every lane."""
        number = self.builder.load(self._address(item, self.vector.element))
        return splat(self.builder, self.vector, number)

    def gather(self, items: Buffer) -> Vector:
        """Return a vector of the items whose numbers an array of integers lists."""
        build, vector = self.builder, self.vector(None)
        for lane in range(self.slot_size):
            item = Index(build, build.load(items._address(lane, INTEGER)))
            number = build.load(self._address(item, self.vector.element))
            vector = build.insert_element(vector, number, INTEGER(lane))
        return Vector(build, vector)

    def rounded(self, doubles: Vector) -> Vector:
        """Return eight doubles in this buffer's precision."""
        if self.vector == DOUBLES:
            return doubles
        floats = ir.VectorType(ir.FloatType(), LANES)
        return doubles.like(self.builder.fptrunc(doubles.value, floats))
