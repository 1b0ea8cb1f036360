"""Giving a class its public import path."""

from typing import TypeVar

Class = TypeVar("Class", bound=type)


def public(cls: Class) -> Class:
    """Make pickles name ``sklearn_dtw.Name``, so that private modules can move."""
    cls.__module__ = "sklearn_dtw"
    return cls
