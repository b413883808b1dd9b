"""The lessons changelog: a small, checked copy of each lesson, kept after its event is deleted.

A lesson's key is its offset in the examples topic and its example's id. No key ever has two
values, so a late or repeated write changes nothing, whatever compaction keeps.
"""

import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from latticetag.core import Example, Model
from latticetag.core.wire.lessons import Lesson, Relabel, decode_lesson, encode_lesson
from latticetag.streams.kafka.outbox import Output
from latticetag.streams.kafka.reading import Reader, Record
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic

log = logging.getLogger(__name__)

_PLAIN = Model()


def read_lesson(event: bytes | None, timestamp: float) -> Lesson:
    """An event of the examples topic, in the form in which it is both learnt and kept.

    That form must not depend on the model in force, which a later worker may never see.
    """
    lesson = decode_lesson(event, taught_at=timestamp)
    return _PLAIN.compact(lesson) if isinstance(lesson, Example) else lesson


def usable_lessons(records: Iterable[Record]) -> Iterator[Lesson]:
    for record in records:
        with suppress(Exception):  # the leader fails in the same way, and writes the dead letter
            yield read_lesson(record.value, record.timestamp / 1000)


def apply_lessons(model: Model, lessons: Iterable[Lesson]) -> None:
    examples: list[Example] = []
    for lesson in lessons:
        if isinstance(lesson, Example):
            examples.append(lesson)
            continue
        _learn(model, examples)
        examples = []
        if isinstance(lesson, Relabel):
            model.relabel(lesson.label, lesson.to)
        else:
            model.forget(lesson.id)
    _learn(model, examples)


def _learn(model: Model, examples: list[Example]) -> None:
    """An example that this model cannot learn must not stop every worker, for good."""
    try:
        if examples:
            model.learn(*examples)
    except Exception as error:
        if len(examples) == 1:
            log.error("example %r was not learnt: %s", examples[0].id, error)
        else:
            for example in examples:
                _learn(model, [example])


def kept_lesson(settings: Settings, offset: int, lesson: Lesson) -> Output:
    key = f"{offset}/{'' if isinstance(lesson, Relabel) else lesson.id}"
    return Output(Topic.LESSONS.partition(settings), key.encode(), encode_lesson(lesson))


async def read_kept_lessons(reader: Reader, since: int) -> list[tuple[int, bytes]]:
    """Offsets and values, in the order in which they were taught."""
    kept = {}
    async for record in reader.read_all([Topic.LESSONS.partition(reader.settings)]):
        if record.value is not None and (offset := offset_of(record.key)) >= since:
            kept[offset] = record.value
    return sorted(kept.items())


def offset_of(key: bytes) -> int:
    return int(key.partition(b"/")[0])


def obsolete_lessons(keys: Collection[bytes], since: int) -> list[bytes]:
    """Those replaced as a whole, or overtaken by a later lesson about the same example."""
    in_order = sorted(keys, key=offset_of)
    latest = {key.partition(b"/")[2] or key: key for key in in_order}
    needed = {key for key in latest.values() if offset_of(key) >= since}
    return [key for key in in_order if key not in needed]
