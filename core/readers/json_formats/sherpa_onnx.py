"""sherpa-onnx's results, offline or streaming."""

import math
from collections.abc import Iterator

from latticetag.core.readers.json_formats import Document, Result
from latticetag.core.readers.pieces import piece, words_of
from latticetag.core.readers.slots import Span, span_of

LONGEST_TOKEN = 0.3  # seconds; only starts are given, and the rest of a gap is a pause


def recognises(document: Document) -> bool:
    return "tokens" in document and "timestamps" in document


def results(document: Document) -> Iterator[Result]:
    tokens = document["tokens"]
    logs = document.get("ysprobs") or document.get("yslogprobs") or [0] * len(tokens)
    spans = _spans(document) or [None] * len(tokens)
    pieces = [piece(t, s, math.exp(log)) for t, s, log in zip(tokens, spans, logs, strict=True)]
    slots = words_of(document["text"], pieces)
    # A streaming recogniser leaves is_final false if the audio ends before it detects an endpoint.
    yield Result(slots, document.get("isfinal", True), utterance=document.get("segment", 0))


def _spans(document: Document) -> list[Span | None]:
    starts = [(document.get("starttime") or 0) + time for time in document.get("timestamps") or []]
    limits = [*starts[1:], math.inf]
    return [span_of(s, min(n, s + LONGEST_TOKEN)) for s, n in zip(starts, limits, strict=False)]
