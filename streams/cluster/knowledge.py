"""What the cluster knows: the snapshot in force, and every lesson since, applied in order."""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from latticetag.core import Model
from latticetag.core.errors import InputError
from latticetag.core.wire.lessons import Lesson, decode_lesson
from latticetag.streams.cluster.lessons import apply_lesson, read_kept_lessons, read_lesson
from latticetag.streams.cluster.snapshots import (
    UNTAUGHT,
    Lineage,
    Snapshot,
    current_snapshot,
    load_snapshot,
)
from latticetag.streams.kafka.errors import TopicError
from latticetag.streams.kafka.reading import Reader, Record
from latticetag.streams.kafka.topics import Topic

log = logging.getLogger(__name__)

KNOWLEDGE_TOPICS = (Topic.EXAMPLES, Topic.LESSONS, Topic.SNAPSHOTS, Topic.SNAPSHOT_CHUNKS)
FEW_LESSONS = 1000  # so few are quicker to read as events than to find in the changelog


@dataclass(slots=True)
class Knowledge:
    snapshot: Snapshot | None
    model: Model
    position: int
    """The offset of the next lesson."""
    lessons: int = 0
    """How many have been applied to the snapshot."""
    changed_at: float = field(default_factory=time.monotonic)

    @classmethod
    async def current(cls, reader: Reader) -> "Knowledge":
        return await cls.load(reader, await current_snapshot(reader))

    @classmethod
    async def load(cls, reader: Reader, snapshot: Snapshot | None) -> "Knowledge":
        if snapshot is None:
            knowledge = cls(None, Model(), 0)
        else:
            knowledge = cls(
                snapshot, await load_snapshot(reader, snapshot), snapshot.lineage.through
            )
        await knowledge.catch_up(reader)
        return knowledge

    @property
    def is_blank(self) -> bool:
        """Nothing has been taught yet."""
        return self.snapshot is None and not len(self.model)

    @property
    def lineage(self) -> Lineage:
        """That of a refit of this model."""
        if self.snapshot is None:
            return Lineage(uuid.uuid4().hex, UNTAUGHT, since=0, through=self.position)
        return replace(self.snapshot.lineage, through=self.position)

    async def catch_up(self, reader: Reader) -> None:
        examples = Topic.EXAMPLES.partition(reader.settings)
        start, ends = (await reader.starts([examples]))[examples], await reader.ends([examples])
        if self.position < max(start, ends[examples] - FEW_LESSONS):
            for offset, value in await read_kept_lessons(reader, self.position):
                await self._apply(offset, partial(decode_lesson, value))
        self.position = max(self.position, start)
        async for record in reader.read({examples: self.position}, ends):
            await self._learn(record)
        self.position = max(self.position, ends[examples])

    async def follow(self, reader: Reader) -> None:
        """Apply lessons as they come, for ever."""
        examples = Topic.EXAMPLES.partition(reader.settings)
        while True:
            reader.seek({examples: self.position})
            while not (records := await reader.poll()) or records[0].offset == self.position:
                for record in records:
                    await self._learn(record)
                self.position = max(self.position, await reader.position(examples))
            await self.catch_up(reader)  # a gap: the events may have been trimmed away under us

    async def _learn(self, record: Record) -> None:
        await self._apply(
            record.offset, partial(read_lesson, record.value, record.timestamp / 1000)
        )

    async def _apply(self, offset: int, read: Callable[[], Lesson]) -> None:
        try:
            apply_lesson(self.model, read())
            self.lessons += 1
            self.changed_at = time.monotonic()
        except InputError:
            pass  # the examples agent writes the dead letter
        except Exception:  # or one lesson would stop every worker, for good
            log.exception("could not apply the lesson at offset %d", offset)
        self.position = offset + 1
        await asyncio.sleep(0)  # tagging goes on between lessons


async def lesson_log_end(reader: Reader, at_least: int) -> int:
    """A recreated examples topic numbers its lessons from 0 again, so they would be ignored."""
    settings = reader.settings
    examples = Topic.EXAMPLES.partition(settings)
    end = (await reader.ends([examples]))[examples]
    if end < at_least:
        raise TopicError(
            f"{examples.topic} was deleted and made again; run `latticetag export`, delete"
            f" {Topic.SNAPSHOTS.of(settings)} and {Topic.LESSONS.of(settings)}, and teach that"
        )
    return end
