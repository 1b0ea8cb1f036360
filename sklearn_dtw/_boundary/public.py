"""Giving a class or function its public import path."""

from collections.abc import Callable
from typing import Any, TypeVar

Public = TypeVar("Public", bound=Callable[..., Any])


def public(definition: Public) -> Public:
    """Make pickles name ``sklearn_dtw.Name``, so that private modules can move."""
    definition.__module__ = "sklearn_dtw"
    return definition
