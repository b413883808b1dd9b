"""whisper.cpp's JSON: plain (-oj), or full with its tokens (-ojf)."""

from collections.abc import Iterator

from latticetag.core.readers.json_formats import Document, Result
from latticetag.core.readers.pieces import piece, words_of
from latticetag.core.readers.slots import Slot, Span, span_of

MILLISECOND = 0.001


def recognises(document: Document) -> bool:
    return type(document.get("transcription")) is list


def results(document: Document) -> Iterator[Result]:
    yield Result([slot for entry in document["transcription"] for slot in _slots(entry)])


def _slots(entry: Document) -> list[Slot]:
    pieces = [piece(t["text"], _span(t), t.get("p")) for t in entry.get("tokens", [])]
    return words_of(entry["text"], pieces, _span(entry))


def _span(entry: Document) -> Span | None:
    offsets = entry.get("offsets", {})
    return span_of(offsets.get("from"), offsets.get("to"), MILLISECOND)
