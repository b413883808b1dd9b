"""What the cluster knows: the snapshot in force, and every lesson since, applied in order."""

import asyncio
import time
import uuid
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from latticetag.core import Model
from latticetag.core.wire.lessons import Lesson, decode_lesson
from latticetag.streams.cluster.lessons import apply_lessons, read_kept_lessons, usable_lessons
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

KNOWLEDGE_TOPICS = (Topic.EXAMPLES, Topic.LESSONS, Topic.SNAPSHOTS, Topic.SNAPSHOT_CHUNKS)
FEW_LESSONS = 1000  # so few are quicker to read as events than to find in the changelog


class Pace(NamedTuple):
    """Long strides and no rests are quickest, but tagging has to wait for them."""

    stride: int
    """Lessons learnt in one go."""
    rest: float
    """Seconds left to the agents after each stride, and each chunk of a snapshot."""


BRISK = Pace(256, 0)
"""When nothing is being tagged."""
PROMPT = Pace(4, 0)
"""For the model in force."""
GENTLE = Pace(4, 0.005)
"""For the next model, while the old one answers."""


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
    async def load(
        cls, reader: Reader, snapshot: Snapshot | None, pace: Pace = BRISK
    ) -> "Knowledge":
        if snapshot is None:
            knowledge = cls(None, Model(), 0)
        else:
            model = await load_snapshot(reader, snapshot, pace.rest)
            knowledge = cls(snapshot, model, snapshot.lineage.through)
        await knowledge.catch_up(reader, pace)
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

    async def catch_up(self, reader: Reader, pace: Pace) -> None:
        examples = Topic.EXAMPLES.partition(reader.settings)
        start, ends = (await reader.starts([examples]))[examples], await reader.ends([examples])
        if self.position < max(start, ends[examples] - FEW_LESSONS):
            kept = await read_kept_lessons(reader, self.position)
            for at in range(0, len(kept), pace.stride):
                some = kept[at : at + pace.stride]
                await self._apply([decode_lesson(value) for _, value in some], pace)
            self.position = kept[-1][0] + 1 if kept else self.position
        records = []
        async for record in reader.read({examples: max(self.position, start)}, ends):
            records.append(record)
            if len(records) == pace.stride:
                await self._learn(records, pace)
                records.clear()
        await self._learn(records, pace)
        self.position = max(self.position, ends[examples])

    async def follow(self, reader: Reader) -> None:
        """Apply lessons as they come, for ever."""
        examples = Topic.EXAMPLES.partition(reader.settings)
        while True:
            reader.seek({examples: self.position})
            while not (records := await reader.poll()) or records[0].offset == self.position:
                await self._learn(records, PROMPT)
                self.position = max(self.position, await reader.position(examples))
            await self.catch_up(reader, PROMPT)  # a gap: events may have been trimmed under us

    async def _learn(self, records: list[Record], pace: Pace) -> None:
        for at in range(0, len(records), pace.stride):
            some = records[at : at + pace.stride]
            self.position = some[-1].offset + 1
            await self._apply(list(usable_lessons(some)), pace)

    async def _apply(self, lessons: list[Lesson], pace: Pace) -> None:
        if lessons:
            apply_lessons(self.model, lessons)
            self.lessons += len(lessons)
            self.changed_at = time.monotonic()
        await asyncio.sleep(pace.rest)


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
