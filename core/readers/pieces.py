"""Sub-word pieces, joined into words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest

from latticetag.core.readers.markers import spoken, spoken_text
from latticetag.core.readers.slots import UNSPACED, Slot, Span, merged, phrase, probability, spread

SPELLINGS_KEPT = 8

_STANDS_ALONE = re.compile(f"[{UNSPACED}]")


def piece(token: str, span: Span | None, confidence: float | None) -> Slot:
    text = piece_text(token)
    is_punctuation = not any(map(str.isalnum, text))  # doubt about a comma is none about its word
    return Slot(text, {text: 1.0 if is_punctuation else probability(confidence)}, span)


def piece_text(token: str) -> str:
    """With a space first if it starts a word. A marker is nothing."""
    text = token.replace("▁", " ")
    return text if spoken(text) or text.isspace() else ""


def words_of(transcript: str, pieces: Sequence[Slot], span: Span | None = None) -> list[Slot]:
    """The pieces as words. If they do not spell the transcript, as bytes do not, it stands in."""
    spaced = any(slot.best.startswith(" ") for slot in pieces) or " " not in transcript.strip()
    words = join(pieces, spaced)
    if _letters(slot.best for slot in words) == _letters([spoken_text(transcript)]):
        return phrase(words)
    confidence = sum(slot.confidence for slot in pieces) / len(pieces) if pieces else None
    return spread(transcript, span or _span(pieces), confidence)


def join(pieces: Sequence[Slot], spaced: bool) -> list[Slot]:
    """If `spaced`, a space starts a word. Otherwise each piece is one, unless it ends in @@."""
    words = map(_word, _groups(pieces, spaced))
    return [word for word in words if any(word.posteriors)]


def _groups(pieces: Sequence[Slot], spaced: bool) -> Iterator[list[Slot]]:
    group: list[Slot] = []
    last = ""
    for slot in pieces:
        text = slot.best or max(slot.posteriors, key=lambda t: (bool(t), slot.posteriors[t]))
        alone = _STANDS_ALONE.search(last[-1:] + text[:1]) and text[:1].isalnum()
        if group and not last.endswith("@@") and (not spaced or alone or text.startswith(" ")):
            yield group
            group = []
        group.append(slot)
        last = text or last
    if group:
        yield group


def _word(pieces: list[Slot]) -> Slot:
    spellings = {"": 1.0}
    for slot in pieces:
        longer: defaultdict[str, float] = defaultdict(float)
        for start, before in spellings.items():
            for text, posterior in slot.posteriors.items():
                longer[start + text.removesuffix("@@").strip()] += before * posterior
        spellings = dict(nlargest(SPELLINGS_KEPT, longer.items(), key=lambda entry: entry[1]))
    posteriors = merged(spellings.items())
    return Slot(max(posteriors, key=posteriors.__getitem__), posteriors, _span(pieces))


def _span(pieces: Sequence[Slot]) -> Span | None:
    spans = [slot.span for slot in pieces if slot.span and slot.best != " "]
    return (spans[0][0], max(spans[0][0], spans[-1][1])) if spans else None


def _letters(words: Iterable[str]) -> str:
    return "".join(filter(str.isalnum, "".join(words))).casefold()
