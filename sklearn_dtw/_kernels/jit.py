"""The two decorators behind all compiled code."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable


def _fingerprint() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    settings = repr(numba.config.BOUNDSCHECK).encode()  # type: ignore[attr-defined]
    return hashlib.sha256(b"".join(sources) + settings).hexdigest()[:12]


_FINGERPRINT = _fingerprint()


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile an entry point on first use; it is cached and releases the GIL.

    Arrays are passed in, never returned: making one for Python while Ctrl-C is pending
    turns the interrupt into a SystemError.
    """
    # Numba names a cache file after the function, and sees neither changes to
    # callees in other files nor the bounds-checking switch.
    function.__qualname__ += f"_{_FINGERPRINT}"
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder can be written to
        return numba.njit(**options)(function)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function callable from kernels, which inline it."""
    return register_jitable(forceinline=True, error_model="numpy")(function)
