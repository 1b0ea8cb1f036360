"""The decorators behind all compiled code."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable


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


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile an entry point on first use; it is cached and releases the GIL.

    Arrays are passed in, never returned: making one for Python while Ctrl-C is pending
    turns the interrupt into a SystemError.
    """
    # Numba names a cache file after the function, and sees neither changes to
    # callees in other files nor the bounds-checking switch.
    function.__qualname__ += f"_{_fingerprint(Path(function.__code__.co_filename).parent)}"
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return _guard_cache(numba.njit(cache=True, **options)(function))
    except (RuntimeError, AttributeError):  # no folder is writable, or the cache is unguarded
        return numba.njit(**options)(function)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function callable from kernels, which inline it."""
    return register_jitable(forceinline=True, error_model="numpy")(function)


def lean_helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a `helper` that creates no array. It counts no references, and so compiles faster."""
    return register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function)
