"""Calling a sweep by its address.

Inlining the sweep would compile every kernel again for each window, power, penalty and
number of channels, at several seconds a fit. This way only the sweep is compiled again.
"""

from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import default_manager
from numba.extending import intrinsic

from .block import Block, Extent, Settings, Units
from .jit import kernel
from .sliding import sliding_sweep
from .sweep import Recurrence, strip_sweep

_DATA = default_manager[types.uint8[::1]].get_field_position("data")
_compiled: list[Any] = []  # code is freed with its kernel, so the kernels are kept


def _signature(is_float32: bool) -> tuple:
    """Return the argument types, which the sweep and its callers must take from here alike."""
    units = Units(np.empty(0), 1.0, 1.0) if is_float32 else None
    buffer = np.empty(0, np.float32 if is_float32 else np.float64)
    block = Block._make([buffer] * (len(Block._fields) - 1) + [units])  # type: ignore[list-item]
    examples = (
        block,
        Extent(0, 0, 0, 0, False),
        Settings(1, 1.0, (0.0, 0.0), 0.0, 0, units, 0),
        np.empty(0, np.uint8),
    )
    return tuple(map(numba.typeof, examples))


@cache
def sweep_address(kind: Recurrence, is_float32: bool) -> int:
    """Compile a sweep, or load it from the cache, and return where its code is."""
    one_sweep = (sliding_sweep if kind.band_width else strip_sweep)(kind)
    # Code is looked up by name, so no two sweeps may share one, whichever process cached them.
    one_sweep.__qualname__ = "sweep_" + "_".join(str(len(field or ())) for field in kind)
    signature = _signature(is_float32)
    compiled: Any = kernel(one_sweep, no_cpython_wrapper=True, _nrt=False)
    compiled.compile(signature)
    _compiled.append(compiled)
    code = compiled.overloads[signature]
    return code.library.get_pointer_to_function(code.fndesc.llvm_func_name)


def _slim(builder: Any, kind: Any, value: Any) -> Any:
    """Leave out of an argument what a sweep never reads, since passing it outlasts a short one."""
    if isinstance(kind, types.Array) and not numba.config.BOUNDSCHECK:  # type: ignore[attr-defined]
        return builder.insert_value(
            value.type(ir.Undefined), builder.extract_value(value, _DATA), _DATA
        )
    if isinstance(kind, types.NamedTuple):
        parts = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
        return cgutils.pack_struct(builder, [_slim(builder, *part) for part in parts])
    return value


def _sweep(typing_context: Any, block: Any, extent: Any, settings: Any, moves: Any) -> Any:
    kinds = _signature(block[0].dtype == types.float32)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        if moves == types.none:
            values = *values[:-1], context.get_constant_null(kinds[-1])
        address = builder.extract_value(values[2], Settings._fields.index("sweep"))
        function_type = convention.get_function_type(types.boolean, kinds)
        function = builder.inttoptr(address, function_type.as_pointer())
        values = [_slim(builder, *pair) for pair in zip(kinds, values, strict=True)]
        status, result = convention.call_function(builder, function, types.boolean, kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):  # only with bounds checks
            convention.return_status_propagate(builder, status)
        return result

    return types.boolean(*kinds[:-1], moves if moves == types.none else kinds[-1]), generate


# In a kernel, ``sweep(block, extent, settings, moves)`` runs the settings' own `fill_tables`.
# `moves` is None unless the recurrence records them.
sweep: Any = intrinsic(_sweep)
