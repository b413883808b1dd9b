"""One stretch of speech, to be labelled or learnt from."""

import math
from dataclasses import dataclass

from latticetag.core.errors import InputError
from latticetag.core.speech import limits
from latticetag.core.speech.lattice import Lattice
from latticetag.core.speech.network import Network

Seconds = float
Content = Lattice | Network | str

LAST_AIRING: Seconds = 253_402_300_799.0  # the end of the year 9999


@dataclass(frozen=True, slots=True)
class Segment:
    """An utterance as a recogniser gave it."""

    id: str
    content: Content
    onebest: str | None = None
    """The recogniser's own best path, which is often better than its lattice's."""
    channel: str | None = None
    start: Seconds = 0.0
    """On the recogniser's clock. Times inside `content` are measured from here."""
    end: Seconds = 0.0
    aired_at: Seconds | None = None
    """When `start` was on air, since the Unix epoch."""
    revision: int = 0
    """Rises with each result for one id. The final result has the highest."""
    final: bool = True

    def __post_init__(self) -> None:
        limits.check_name("id", self.id)
        if self.channel is not None:
            limits.check_name("channel", self.channel)
        _check_text(self.content, self.onebest)
        if not (math.isfinite(self.end - self.start) and self.start <= self.end):
            raise InputError(f"start, end: expected times in order, got {self.start}, {self.end}")
        if self.aired_at is not None and not 0 <= self.aired_at <= LAST_AIRING:
            raise InputError(f"aired_at: expected seconds since 1970, got {self.aired_at}")
        if self.revision < 0:
            raise InputError(f"revision: must not be negative, got {self.revision}")


@dataclass(frozen=True, slots=True)
class Example:
    """Speech or text with its right label. Teaching an id again replaces it."""

    id: str
    label: str
    content: Content
    onebest: str | None = None
    taught_at: Seconds = 0.0
    """Of near-duplicates with different labels, the one taught last decides."""

    def __post_init__(self) -> None:
        limits.check_name("id", self.id)
        limits.check_name("label", self.label)
        _check_text(self.content, self.onebest)
        if not math.isfinite(self.taught_at):
            raise InputError(f"taught_at: expected a finite number, got {self.taught_at}")


def _check_text(content: Content, onebest: str | None) -> None:
    if isinstance(content, str):
        limits.check_size("length of text", content, limits.MAX_TEXT_LENGTH)
    if onebest is not None:
        limits.check_size("length of onebest", onebest, limits.MAX_TEXT_LENGTH)
