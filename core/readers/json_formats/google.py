"""Google Speech-to-Text, versions 1 and 2, batch or streaming."""

from collections.abc import Iterator

from latticetag.core.readers.json_formats import Document, Result
from latticetag.core.readers.nbest import align, weights_from_confidences
from latticetag.core.readers.slots import Slot, Span, scored, span_of, spread

SLOWEST = 0.4  # seconds a character; without words, a result gives its end but not its start


def recognises(document: Document) -> bool:
    response = document.get("response", document)
    return type(response.get("results")) is list or "totalbilledtime" in response


def results(document: Document) -> Iterator[Result]:
    entries = document.get("response", document).get("results", [])
    slots: list[Slot] = []
    now = 0.0
    for entry in entries:
        # With speaker labels, a last entry with no transcript repeats every word.
        alternatives = [a for a in entry.get("alternatives", []) if a.get("transcript")]
        if (end := _seconds(entry, "resultend")) is None:
            span = None
        else:
            longest = SLOWEST * max((len(a["transcript"]) for a in alternatives), default=0)
            span, now = span_of(max(now, end - longest), end), end
        weights = weights_from_confidences([a.get("confidence") for a in alternatives])
        overall = (alternatives and alternatives[0].get("confidence")) or None
        slots += align([_slots(a, span, overall) for a in alternatives], weights)
    is_partial = any(not entry.get("isfinal", "stability" not in entry) for entry in entries)
    if entries:
        yield Result(slots, final=not is_partial)


def _slots(alternative: Document, span: Span | None, overall: float | None) -> list[Slot]:
    """A confidence of 0 is one that was not set, and a time of 0 may be left out."""
    confidence = alternative.get("confidence") or overall
    if not (words := alternative.get("words")):
        return spread(alternative["transcript"], span, confidence)
    spans = [span_of(_seconds(word, "start") or 0, _seconds(word, "end")) for word in words]
    return [
        scored(word["word"].partition("|")[0], span, word.get("confidence") or confidence)
        for word, span in zip(words, spans, strict=True)
    ]


def _seconds(entry: Document, name: str) -> float | None:
    time = entry.get(f"{name}time", entry.get(f"{name}offset"))
    if isinstance(time, dict):
        return float(time.get("seconds", 0)) + float(time.get("nanos", 0)) * 1e-9
    return None if time is None else float(str(time).removesuffix("s"))
