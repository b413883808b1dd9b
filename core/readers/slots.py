"""Words with times and confidences: what recognisers without lattices have in common."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from latticetag.core.readers.markers import spoken, spoken_text
from latticetag.core.readers.source import check_utf8

Span = tuple[float, float]

MAX_SECONDS = 1e11
UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Chinese and Japanese
_PHRASE_END = re.compile("(?<=[，。！？；、])")


class Slot(NamedTuple):
    """One place in an utterance."""

    best: str
    """The recogniser's own choice."""
    posteriors: Mapping[str, float]
    span: Span | None = None
    """Seconds on the recogniser's clock."""
    ends_phrase: bool = False

    @property
    def confidence(self) -> float:
        return self.posteriors[self.best]


def span_of(start: Any, end: Any, unit: float = 1.0) -> Span | None:
    """From numbers or their text, in units of so many seconds."""
    if start is None or end is None:
        return None
    first, last = float(start) * unit, float(end) * unit
    if not (abs(first) < MAX_SECONDS and abs(last) < MAX_SECONDS):
        raise ValueError(f"{start} and {end} are not times")
    return first, max(first, last)


def probability(confidence: Any) -> float:
    """A confidence that is missing or negative was not measured, so the word stands."""
    if confidence is None:
        return 1.0
    if math.isnan(value := float(confidence)):
        raise ValueError("a confidence is not a number")
    return value if 0 <= value < 1 else 1.0


def scored(word: str, span: Span | None = None, confidence: Any = None) -> Slot:
    word = spoken(check_utf8(word))
    return Slot(word, {word: probability(confidence)}, span)


def spread(transcript: str, span: Span | None = None, confidence: Any = None) -> list[Slot]:
    """A phrase whose words have no times of their own. They share its span by their length."""
    words = _PHRASE_END.sub(" ", spoken_text(transcript)).split()
    slots = (scored(word, None, confidence) for word in words)
    return phrase(share([slot for slot in slots if slot.best], span))


def share(slots: Sequence[Slot], span: Span | None) -> list[Slot]:
    if span is None:
        return list(slots)
    pace = (span[1] - span[0]) / (sum(len(slot.best) for slot in slots) or 1)
    shared, now = [], span[0]
    for slot in slots:
        shared.append(slot._replace(span=(now, now := now + pace * len(slot.best))))
    return shared


def phrase(slots: Iterable[Slot]) -> list[Slot]:
    """The slots, with the last marked as a good place to cut."""
    marked = list(slots)
    return marked[:-1] + [slot._replace(ends_phrase=True) for slot in marked[-1:]]


def merged(entries: Iterable[tuple[str, float]]) -> dict[str, float]:
    """A slot's posteriors, with its markers summed as "" and its variants as one word."""
    posteriors: dict[str, float] = {}
    for token, posterior in entries:
        if not 0 <= posterior < 1.05:
            raise ValueError(f"{token[:40]} has the posterior {posterior:g}")
        word = spoken(token)
        posteriors[word] = min(posteriors.get(word, 0) + posterior, 1.0)
    return posteriors
