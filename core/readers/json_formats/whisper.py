"""Whisper, faster-whisper, whisper-timestamped, WhisperX and OpenAI's verbose JSON."""

import math
from collections.abc import Iterator

from latticetag.core.readers.json_formats import Document, Result
from latticetag.core.readers.pieces import piece, words_of
from latticetag.core.readers.slots import Slot, span_of, spread

_CONFIDENCES = ("probability", "confidence", "score")


def recognises(document: Document) -> bool:
    return "segments" in document or "avglogprob" in document


def results(document: Document) -> Iterator[Result]:
    segments = document.get("segments")
    if segments is None or document.get("words"):
        segments = [document]
    yield Result([slot for segment in segments for slot in _slots(segment)])


def _slots(segment: Document) -> list[Slot]:
    span = span_of(segment.get("start"), segment.get("end"))
    if words := segment.get("words"):
        return words_of(segment["text"], [_piece(word) for word in words], span)
    return spread(segment["text"], span, math.exp(segment.get("avglogprob") or 0))


def _piece(word: Document) -> Slot:
    confidence = next((word[key] for key in _CONFIDENCES if key in word), None)
    span = span_of(word.get("start"), word.get("end"))
    return piece(word["word"] if "word" in word else word["text"], span, confidence)
