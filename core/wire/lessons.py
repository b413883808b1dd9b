"""Lessons: the events that change what the workers know."""

from dataclasses import dataclass

from latticetag.core.errors import InputError
from latticetag.core.speech import Example, Seconds, limits
from latticetag.core.wire.content import content_fields, read_content
from latticetag.core.wire.fields import Fields, optional, pack, required, unpack

VERSION = 1


@dataclass(frozen=True, slots=True)
class Forget:
    """Forget the example with this id."""

    id: str

    def __post_init__(self) -> None:
        limits.check_name("id", self.id)


@dataclass(frozen=True, slots=True)
class Relabel:
    """Give every example of one label another, or with None forget them all."""

    label: str
    to: str | None

    def __post_init__(self) -> None:
        limits.check_name("label", self.label)
        if self.to is not None:
            limits.check_name("to", self.to)


Lesson = Example | Forget | Relabel


def encode_lesson(lesson: Lesson) -> bytes:
    fields: Fields
    match lesson:
        case Forget():
            fields = {"action": "forget", "id": lesson.id}
        case Relabel(to=None):
            fields = {"action": "forget-label", "label": lesson.label}
        case Relabel():
            fields = {"action": "relabel", "label": lesson.label, "to": lesson.to}
        case Example():
            fields = {"action": "teach", "id": lesson.id, "label": lesson.label}
            fields |= {"onebest": lesson.onebest, "taught_at": lesson.taught_at or None}
            fields |= content_fields(lesson.content)
    return pack(fields, VERSION)


def decode_lesson(data: bytes | None, taught_at: Seconds | None = None) -> Lesson:
    """Raises only InputError, whatever the bytes. `taught_at` overrides the event's own."""
    fields = unpack(data, VERSION)
    match action := optional(fields, "action", str):
        case "teach" | None:
            return _example(fields, taught_at)
        case "forget":
            return Forget(required(fields, "id", str))
        case "relabel":
            return Relabel(required(fields, "label", str), required(fields, "to", str))
        case "forget-label":
            return Relabel(required(fields, "label", str), None)
    raise InputError(f"action: expected teach, forget, relabel or forget-label, got {action!r:.80}")


def _example(fields: Fields, taught_at: Seconds | None) -> Example:
    example_id = required(fields, "id", str)
    try:
        return Example(
            id=example_id,
            label=required(fields, "label", str),
            content=read_content(fields),
            onebest=optional(fields, "onebest", str),
            taught_at=taught_at or optional(fields, "taught_at", float) or 0.0,
        )
    except InputError as error:
        raise error.within(f"example {example_id[:80]!r}") from None
