"""Users' names in a picture, drawn as typed."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from .._api.report.clustered import read_ids
from .._boundary.headings import as_text

# Otherwise a pair of dollar signs starts a formula, and TeX reads % as a comment.
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}


def read_names(name: str, given: Any, count: int, default: str) -> list[str]:
    """Return `count` names: the given ones, or the default word with a number."""
    if given is None:
        return [f"{default} {number}" for number in range(count)]
    # A dict would give its keys, and a set any order.
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping | set)
    names = [str(one) for one in given] if is_list else []
    if len(names) != count:
        found = len(names) if is_list else repr(given)
        raise ValueError(f"{name} must be a list of {count} name(s); got {found}.")
    return names


def name_ids(ids: Any, known: Any, count: int) -> Callable[[Any], str]:
    """Return a function that names a row: by the given ids, the input's own, or its number."""
    if ids is None and known is None:
        return "row {}".format
    ids = read_ids(ids, known, count)
    # A day is named by its date alone.
    return lambda row: re.sub(r"(?<=\d)[ T]00:00:00[.0]*(?= |$)", "", as_text([ids[row]])[0])


def set_title(ax: Axes, title: str) -> None:
    ax.set_title(title, fontsize="medium", **AS_TYPED)


def add_legend(ax: Axes, handles: Sequence[Artist], names: Sequence[str]) -> None:
    # The names go in afterwards, since matplotlib drops one that starts with an underscore.
    legend = ax.legend(handles, [" "] * len(names), fontsize="small")
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **AS_TYPED)
