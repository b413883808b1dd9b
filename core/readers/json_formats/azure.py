"""Azure Speech: the SDK's and the REST API's results, and batch transcriptions 2 and 3."""

from collections.abc import Iterator

from latticetag.core.readers.json_formats import Document, Result
from latticetag.core.readers.nbest import align, weights_from_confidences
from latticetag.core.readers.slots import Slot, Span, scored, span_of, spread

TICK = 1e-7

_KEYS = ("recognitionstatus", "nbest", "displaytext", "recognizedphrases", "audiofileresults")
_STATUSES = ("success", "nomatch", "initialsilencetimeout", "babbletimeout", "endofdictation")


def recognises(document: Document) -> bool:
    return any(key in document for key in _KEYS)


def results(document: Document) -> Iterator[Result]:
    if "audiofileresults" in document:
        recordings = [file["segmentresults"] for file in document["audiofileresults"]]
    else:
        recordings = [document.get("recognizedphrases", [document])]
    for phrases in recordings:
        in_order = sorted(phrases, key=lambda phrase: _span(phrase) or (0, 0))
        yield Result([slot for phrase in in_order for slot in _aligned(phrase)])


def _aligned(phrase: Document) -> list[Slot]:
    status = phrase.get("recognitionstatus")
    if isinstance(status, str) and status.lower() not in _STATUSES:
        raise ValueError(f"RecognitionStatus is {status}")
    if not (entries := phrase.get("nbest")):
        return spread(phrase.get("displaytext") or "", _span(phrase))
    weights = weights_from_confidences([entry.get("confidence") for entry in entries])
    return align([_slots(entry, _span(phrase)) for entry in entries], weights)


def _slots(entry: Document, span: Span | None) -> list[Slot]:
    confidence = entry.get("confidence") or None
    if not (words := entry.get("words")):
        return spread(
            entry["lexical"] if "lexical" in entry else entry["display"], span, confidence
        )
    return [scored(w["word"], _span(w), w.get("confidence") or confidence) for w in words]


def _span(entry: Document) -> Span | None:
    offset = entry.get("offsetinticks", entry.get("offset"))
    duration = entry.get("durationinticks", entry.get("duration")) or 0
    return None if offset is None else span_of(offset, float(offset) + float(duration), TICK)
