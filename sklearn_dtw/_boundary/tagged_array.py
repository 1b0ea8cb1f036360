"""The array through which one of our steps tells the next what its own input was."""

from typing import Any

import numpy as np

from .public import public


class TaggedArray(np.ndarray):
    """An ordinary array, but for two facts that decide how the next step reads it."""

    was_sequence = False  # if so, later batches may have other lengths
    trailing_nan = "padding"  # what the input's headings said of it

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, TaggedArray):
            vars(self).update(vars(source))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else super().__array_wrap__(array, context, False)

    def __reduce__(self) -> Any:
        return _tagged, (np.asarray(self), self.was_sequence, self.trailing_nan)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


@public
def _tagged(array: np.ndarray, was_sequence: bool, trailing_nan: str) -> np.ndarray:
    """Return a tagged view of an array. Pickles call this, so it must stay."""
    tagged = array.view(TaggedArray)
    tagged.was_sequence, tagged.trailing_nan = was_sequence, trailing_nan
    return tagged
