"""The algorithms: synchronous, with no Kafka, metrics or clock.

The names below are the Python API. Each is imported when first used, so that a producer, which
needs only the types, never loads Numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from latticetag.core.errors import InputError, LatticetagError, ModelError
    from latticetag.core.model.model import Model
    from latticetag.core.model.recipe import Recipe
    from latticetag.core.pipeline import Pipeline
    from latticetag.core.results import Label, Story
    from latticetag.core.speech import Example, Lattice, Network, Segment
    from latticetag.core.stories import Channel

__all__ = [
    "Channel",
    "Example",
    "InputError",
    "Label",
    "Lattice",
    "LatticetagError",
    "Model",
    "ModelError",
    "Network",
    "Pipeline",
    "Recipe",
    "Segment",
    "Story",
]
_LIGHTEST_FIRST = ("errors", "speech", "results", "model.recipe", "stories", "pipeline")


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _LIGHTEST_FIRST:
            if found := getattr(importlib.import_module(f"{__name__}.{home}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
