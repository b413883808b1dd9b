"""An utterance's network, and what a model makes of it, as plain values."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latticetag.core.errors import InputError
from latticetag.core.network import to_network
from latticetag.core.readers.records import Record, applied
from latticetag.core.speech import Segment
from latticetag.streams.files.processes import Codec, in_processes

if TYPE_CHECKING:
    from latticetag.core import Model

Report = dict[str, Any]

_JSON = Codec[Report](lambda report: json.dumps(report).encode(), json.loads)


def reports(
    records: Iterator[Record], model_file: Path | None, processes: int
) -> Iterator[Report | InputError]:
    model = None
    if model_file:
        from latticetag.core import Model

        model = Model.load(model_file)
    return in_processes(partial(applied, partial(_report, model)), records, processes, _JSON)


def _report(model: "Model | None", segment: Segment) -> Report:
    network = to_network(segment.content)
    slots, times = [], []
    spans = zip(network.starts.tolist(), network.ends.tolist(), strict=True)
    for slot, span in zip(network.slots(), spans, strict=True):
        if words := {word: round(posterior, 6) for word, posterior in slot.items() if word}:
            slots.append(words)
            times.append([round(segment.start + time, 3) for time in span])
    return {
        "id": segment.id,
        "start": segment.start,
        "end": segment.end,
        "text": " ".join(network.consensus()),
        "onebest": segment.onebest,
        "slots": slots,
        "times": times,
    } | (_explained(model, segment) if model is not None else {})


def _explained(model: "Model", segment: Segment) -> Report:
    label, explanation = model.tag(segment), model.explain(segment)
    return {
        "label": label.label,
        "confidence": label.confidence,
        "words": explanation.words,
        "neighbours": [near._asdict() for near in explanation.neighbours],
    }
