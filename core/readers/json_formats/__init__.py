"""One module per recogniser that writes JSON, found automatically like `formats`.

A module has `recognises(document) -> bool` and `results(document) -> Iterator[Result]`. Keys are
in lower case, without underscores. A module takes the document's shape on trust: whatever then
fails is reported as a bad record.
"""

from typing import Any, NamedTuple

from latticetag.core.readers.slots import Slot

Document = dict[str, Any]


class Result(NamedTuple):
    """An utterance, or a whole recording that is yet to be cut."""

    slots: list[Slot]
    final: bool = True
    utterance: object = None
    """If set, a partial result becomes final when its utterance gets no later one."""
