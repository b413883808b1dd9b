"""Everything that talks to the world: files, Kafka, audio, metrics and the command line."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from latticetag.streams.kafka.publisher import AsyncPublisher, Publisher
    from latticetag.streams.kafka.results import read_results
    from latticetag.streams.kafka.settings import Settings

__all__ = ["AsyncPublisher", "Publisher", "Settings", "read_results"]

_HOMES = {
    "AsyncPublisher": "publisher",
    "Publisher": "publisher",
    "Settings": "settings",
    "read_results": "results",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.kafka.{_HOMES[name]}"), name)
