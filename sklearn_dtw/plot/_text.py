"""Users' names in a picture, drawn as typed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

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


def set_title(ax: Axes, title: str) -> None:
    ax.set_title(title, fontsize="medium", **AS_TYPED)


def add_legend(ax: Axes, handles: Sequence[Artist], names: Sequence[str]) -> None:
    # The names go in afterwards, since matplotlib drops one that starts with an underscore.
    legend = ax.legend(handles, [" "] * len(names), fontsize="small")
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **AS_TYPED)
