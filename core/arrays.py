"""Names for the array types that pass between stages."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]

Element = TypeVar("Element", bound=np.generic)


def frozen(array: NDArray[Element]) -> NDArray[Element]:
    """A contiguous, read-only view. Numba would compile anew for every other kind of array."""
    flags = array.flags
    if flags.writeable or not flags.c_contiguous:
        array = np.ascontiguousarray(array).view()
        array.setflags(write=False)
    return array


def with_room(array: NDArray[Element], size: int) -> NDArray[Element]:
    """The array, or a copy padded with zeros, that holds at least `size` values."""
    if size <= len(array):
        return array
    larger = np.zeros(size + size // 4, array.dtype)
    larger[: len(array)] = array
    return larger
