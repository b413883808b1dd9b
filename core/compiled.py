"""The one way in which hot loops are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_IN_PLACE: dict[str, Any] = {**_OPTIONS, "_nrt": False}


def compiled(function: Function) -> Function:
    """Compile on first use, cached on disk and free of the GIL. Bounds are not checked.

    Numba's cache notices changes to the function's own file only, so a compiled function calls
    no compiled function of another file.
    """
    return cast(Function, numba.njit(**_OPTIONS)(function))


def compiled_in_place(function: Function) -> Function:
    """For a function that makes no arrays. Counting no references, it is quicker to call."""
    return cast(Function, numba.njit(**_IN_PLACE)(function))


class _Announcer(event.Listener):
    """Explains the wait, once, when a function is missing from the cache."""

    announced = False

    def on_start(self, _: event.Event) -> None:
        if not self.announced:
            self.announced = True
            logging.getLogger("latticetag").warning("Compiling, once only: up to half a minute.")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
