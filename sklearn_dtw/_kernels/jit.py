"""The decorators behind all compiled code."""

import gc
import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True, "_nrt": True}
_LEAN_HELPER: dict[str, Any] = _HELPER | {"_nrt": False}


@cache
def _fingerprint(folder: Path) -> str:
    """Hash all that a folder's kernels can call: its own files, and the shared ones here."""
    paths = sorted({*Path(__file__).parent.glob("*.py"), *folder.glob("*.py")})
    settings = repr(numba.config.BOUNDSCHECK).encode()  # type: ignore[attr-defined]
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths)) + settings).hexdigest()[:12]


def _guard_cache(dispatcher: Any) -> Any:
    """Store each signature with its machine code, and refuse code that bears another.

    Numba numbers its files without a lock, so processes that compile at the same time
    can leave one signature pointing at another's code, which it would then run. A damaged
    file counts as a missing one.
    """
    files = dispatcher._cache._cache_file
    load, save = files.load, files.save

    def load_own(key: Any) -> Any:
        with suppress(Exception):  # a damaged file can fail to unpickle in any way
            saved_key, code = load(key)
            return code if saved_key == key else None
        return None

    def save_with_key(key: Any, code: Any) -> None:
        with suppress(OSError):  # a full disk costs a compilation, and no more
            try:
                save(key, (key, code))
            except Exception:  # saving reads the index first, so a damaged one is replaced
                files.flush()
                save(key, (key, code))

    files.load, files.save = load_own, save_with_key
    return dispatcher


def _without_collecting(compile_: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Pause the garbage collector, which would take a tenth of a compilation's time."""

    def paused(signature: Any) -> Any:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return compile_(signature)
        finally:
            if was_enabled:
                gc.enable()

    return paused


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile an entry point on first use; it is cached and releases the GIL.

    Arrays are passed in, never returned: making one for Python while Ctrl-C is pending
    turns the interrupt into a SystemError.
    """
    # Numba names a cache file after the function, and sees neither changes to
    # callees in other files nor the bounds-checking switch.
    function.__qualname__ += f"_{_fingerprint(Path(function.__code__.co_filename).parent)}"
    options |= _OPTIONS | {"nogil": True}
    try:
        dispatcher = _guard_cache(numba.njit(cache=True, **options)(function))
    except (RuntimeError, AttributeError):  # no folder is writable, or the cache is unguarded
        dispatcher = numba.njit(**options)(function)
    dispatcher.compile = _without_collecting(dispatcher.compile)
    return dispatcher


def helper(function: Callable[..., Any]) -> Any:
    """Make a function that only kernels can call, and which they inline. Python calls `py_func`."""
    return numba.njit(**_HELPER)(function)


def lean_helper(function: Callable[..., Any]) -> Any:
    """Make a `helper` that creates no array. It counts no references, and so compiles faster."""
    return numba.njit(**_LEAN_HELPER)(function)
