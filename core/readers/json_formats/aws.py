"""Amazon Transcribe: a batch job's output, or streaming events."""

from collections.abc import Iterator

from latticetag.core.readers.json_formats import Document, Result
from latticetag.core.readers.nbest import align, weights_from_confidences
from latticetag.core.readers.slots import Slot, scored, span_of, spread


def recognises(document: Document) -> bool:
    batch, event = document.get("results"), document.get("transcript")
    is_batch = type(batch) is dict and ("items" in batch or "transcripts" in batch)
    return is_batch or (type(event) is dict and "results" in event)


def results(document: Document) -> Iterator[Result]:
    if "results" not in document:
        for result in document["transcript"]["results"]:
            yield Result(_aligned(result["alternatives"]), final=not result.get("ispartial"))
    elif segments := (batch := document["results"]).get("segments"):
        yield Result([slot for segment in segments for slot in _aligned(segment["alternatives"])])
    elif "items" in batch:
        yield Result(_slots(batch["items"]))
    else:
        yield Result(spread(" ".join(entry["transcript"] for entry in batch["transcripts"])))


def _aligned(alternatives: list[Document]) -> list[Slot]:
    hypotheses = [_slots(alternative["items"]) for alternative in alternatives]
    return align(hypotheses, weights_from_confidences([None] * len(hypotheses)))


def _slots(items: list[Document]) -> list[Slot]:
    slots = []
    for item in items:
        if item.get("type") != "punctuation":
            word = item.get("alternatives", [item])[0]
            span = span_of(item.get("starttime"), item.get("endtime"))
            slots.append(scored(word["content"], span, word.get("confidence")))
    return slots
