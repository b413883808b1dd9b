"""Deepgram: a recording's transcription, or streaming messages."""

from collections.abc import Iterator

from latticetag.core.readers.json_formats import Document, Result
from latticetag.core.readers.nbest import align, weights_from_confidences
from latticetag.core.readers.slots import Slot, scored, span_of, spread

_WORDLESS = ("Metadata", "SpeechStarted", "UtteranceEnd")


def recognises(document: Document) -> bool:
    recording = document.get("results")
    is_message = type(document.get("channel")) is dict or document.get("type") in _WORDLESS
    return is_message or (type(recording) is dict and "channels" in recording)


def results(document: Document) -> Iterator[Result]:
    if "results" in document:
        yield from (Result(_aligned(channel)) for channel in document["results"]["channels"])
    elif document.get("type") not in _WORDLESS:
        yield Result(_aligned(document["channel"]), final=document.get("isfinal", True))


def _aligned(channel: Document) -> list[Slot]:
    alternatives = channel["alternatives"]
    weights = weights_from_confidences([entry.get("confidence") for entry in alternatives])
    return align([_slots(entry) for entry in alternatives], weights)


def _slots(entry: Document) -> list[Slot]:
    if not (words := entry.get("words")):
        return spread(entry["transcript"], None, entry.get("confidence"))
    return [scored(w["word"], span_of(w["start"], w["end"]), w.get("confidence")) for w in words]
