"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use, cached on disk and free of the GIL. Bounds are not checked.

    Numba's cache notices changes to the function's own file only, so a compiled function calls
    no compiled function of another file.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
