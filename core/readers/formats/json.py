"""JSON from any recogniser in `json_formats`: one document, an array, or a stream of them."""

import re
from collections.abc import Iterator
from typing import Any

from latticetag.core.errors import InputError
from latticetag.core.readers import catalogue, json_formats
from latticetag.core.readers.cutting import Cutter
from latticetag.core.readers.documents import documents
from latticetag.core.readers.json_formats import Result
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import Record, expecting
from latticetag.core.readers.source import Source
from latticetag.core.speech import Segment

_OPENING = re.compile(rb'\s*+((#|//|```).*\s+)*+(\{\s*+["}]|\[\s*+[{\[\]]|[{\[]\s*+$)')


def recognises(head: bytes) -> bool:
    return bool(_OPENING.match(head))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    utterances, failed = _Utterances(source.key), False
    for line, document in documents(source):
        try:
            for result in _results(document, options.format):
                yield from utterances.hear(result)
        except InputError as error:
            failed = True
            yield error.within(f"{source.name}:{line}")
    yield from utterances.settle()
    if not (utterances.cutter.count or utterances.partial or failed):
        yield Segment(source.key, "")  # silence


def _results(document: Any, forced: str | None) -> list[Result]:
    if isinstance(document, InputError):
        raise document
    known = catalogue.modules(json_formats)
    for name, recogniser in known.items():
        with expecting(f"{name} JSON"):
            if type(document) is dict and (
                name == forced if forced in known else recogniser.recognises(document)
            ):
                return list(recogniser.results(document))
    raise InputError(f"expected the JSON of one of {', '.join(sorted(known))}")


class _Utterances:
    """Follows a stream's partial results to their final ones."""

    def __init__(self, key: str) -> None:
        self.cutter = Cutter(key)
        self.partial: Result | None = None

    def hear(self, result: Result) -> Iterator[Segment]:
        if self.partial and self.partial.utterance != result.utterance:
            yield from self.settle()
        if result.final:
            self.partial = None
            yield from self.cutter.add(result.slots)
            yield from self.cutter.flush()
        elif result.slots and result != self.partial:
            self.partial = result
            yield self.cutter.partial(result.slots)

    def settle(self) -> Iterator[Segment]:
        if self.partial and self.partial.utterance is not None:
            yield from self.hear(self.partial._replace(final=True))
