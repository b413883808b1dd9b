"""Limits on one segment, and the checks that keep compiled code inside its arrays."""

from collections.abc import Sized

import numpy as np

from latticetag.core.arrays import Floats, Ints
from latticetag.core.errors import InputError, LimitError

MAX_ARCS = 200_000
MAX_NODES = 200_000
MAX_WORDS = 200_000
MAX_TEXT_LENGTH = 1_000_000
MAX_NAME_LENGTH = 256


def check_size(field: str, items: Sized, limit: int) -> None:
    if len(items) > limit:
        raise LimitError(f"{field}: {len(items):,} is over the limit of {limit:,}")


def check_name(field: str, name: str) -> None:
    """An id, channel or label."""
    if not name:
        raise InputError(f"{field}: must not be empty")
    check_size(f"length of {field}", name, MAX_NAME_LENGTH)


def check_column(field: str, column: Ints | Floats, dtype: type, length: int) -> None:
    if column.dtype.type is not dtype or column.shape != (length,):
        expected = f"{length} values of {np.dtype(dtype)}"
        raise InputError(f"{field}: expected {expected}, got {column.size} of {column.dtype}")


def check_indices(field: str, column: Ints, length: int, bound: int) -> None:
    check_column(field, column, np.int32, length)
    unsigned = column.view(np.uint32)  # so that one pass finds negative values too
    if length and unsigned.item(worst := unsigned.argmax()) >= bound:
        raise InputError(f"{field}[{worst}]: {column[worst]} is outside 0 to {bound - 1}")


def check_finite(field: str, column: Floats, length: int) -> None:
    check_column(field, column, np.float32, length)
    if (worst := np.isfinite(column).tobytes().find(False)) >= 0:
        raise InputError(f"{field}[{worst}]: expected a finite number, got {column[worst]}")
