"""Vosk's results: partial or final, with or without words and alternatives."""

from collections.abc import Iterator

from latticetag.core.readers.json_formats import Document, Result
from latticetag.core.readers.nbest import align, weights_from_scores
from latticetag.core.readers.slots import Slot, scored, span_of, spread

GENERIC = True  # its plainest result is {"text": ...}


def recognises(document: Document) -> bool:
    return any(key in document for key in ("text", "partial", "alternatives", "words", "result"))


def results(document: Document) -> Iterator[Result]:
    if "partial" in document:
        words = {"result": document.get("partialresult"), "text": document["partial"]}
        yield Result(_slots(words), final=False)
    elif "alternatives" in document:
        alternatives = sorted(document["alternatives"], key=lambda entry: -entry["confidence"])
        weights = weights_from_scores([entry["confidence"] for entry in alternatives])
        yield Result(align([_slots(entry) for entry in alternatives], weights))
    else:
        yield Result(_slots(document))


def _slots(entry: Document) -> list[Slot]:
    if not (words := entry.get("result") or entry.get("words")):
        return spread(entry["text"], span_of(entry.get("start"), entry.get("end")))
    return [scored(w["word"], span_of(w.get("start"), w.get("end")), w.get("conf")) for w in words]
