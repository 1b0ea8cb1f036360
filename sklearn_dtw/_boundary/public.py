"""Making pickles name only ``sklearn_dtw`` itself, so that private modules can move."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

Public = TypeVar("Public", bound=Callable[..., Any])
_PACKAGE = "sklearn_dtw"


def _by_public_name(instance: Any, protocol: int) -> Any:
    name = type(instance).__name__
    if getattr(sys.modules[_PACKAGE], name, None) is not type(instance):  # a user's subclass
        return object.__reduce_ex__(instance, protocol)
    return _new_instance, (name,), instance.__getstate__()


def public(definition: Public) -> Public:
    """Mark a function, or a class whose instances are pickled, as public.

    A class keeps its true ``__module__``, from which `inspect` finds its source.
    """
    if isinstance(definition, type):
        definition.__reduce_ex__ = _by_public_name  # type: ignore[method-assign, assignment]
    else:
        definition.__module__ = _PACKAGE
    return definition


@public
def _new_instance(name: str) -> Any:
    """Return an empty instance of a public class. Saved models call this, so it must stay."""
    return object.__new__(getattr(sys.modules[_PACKAGE], name))
