"""Changing, and saving, what the cluster knows."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from latticetag.core import Example, Model, Recipe
from latticetag.core.errors import ModelError
from latticetag.core.speech.limits import MAX_NAME_LENGTH
from latticetag.streams.cluster.knowledge import KNOWLEDGE_TOPICS, Knowledge, lesson_log_end
from latticetag.streams.cluster.snapshots import (
    Lineage,
    Snapshot,
    current_snapshot,
    publish_snapshot,
)
from latticetag.streams.kafka.heard import find_heard
from latticetag.streams.kafka.publisher import AsyncPublisher
from latticetag.streams.kafka.reading import Reader, open_reader
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic, prepare_topics

EXPORT_NOTE = "exported_at"
"""Which cluster a model file came from, and how many of its lessons it includes."""


@dataclass(frozen=True, slots=True)
class Teacher:
    reader: Reader
    publisher: AsyncPublisher
    snapshot: Snapshot | None
    """The one in force when we connected."""

    async def switch_model(self, model: Model, *, replace: bool = False) -> int:
        """Put a whole model in force. Returns how many earlier lessons are applied on top of it."""
        before = self.snapshot.lineage if self.snapshot else Lineage(uuid.uuid4().hex, None, 0, 0)
        end = await self._lesson_log_end()
        since = end if replace else before.since
        cluster, _, position = model.notes.get(EXPORT_NOTE, "").partition("@")
        included = int(position) if cluster == before.cluster and position.isdecimal() else 0
        through = min(max(since, included), end)
        await self._publish(model, Lineage(before.cluster, None, since, through))
        return end - through

    async def found(self, examples: Iterable[Example], recipe: Recipe) -> Model:
        """Train the first model of an empty cluster."""
        model = await asyncio.to_thread(Model.train, examples, recipe)
        lineage = Lineage(uuid.uuid4().hex, None, since=0, through=0, founding=True)
        await self._publish(model, lineage)
        winner = await current_snapshot(self.reader)
        beaten = winner is None or winner.lineage.cluster != lineage.cluster
        if beaten or await self._lesson_log_end():  # as lessons, they outrank whatever came first
            await self.teach(model.examples())
        return model

    async def teach(self, examples: Iterable[Example]) -> int:
        await self._lesson_log_end()
        count = 0
        for example in examples:
            await self.publisher.teach(example)
            await asyncio.sleep(0)
            count += 1
        await self.publisher.flush()
        return count

    async def teach_heard(self, name: str, label: str) -> Example:
        """Learn the segment CHANNEL/ID from the lattices topic. That name is the example's id."""
        counts = await prepare_topics(self.reader.settings, [Topic.LATTICES])
        segment = await find_heard(self.reader, counts[Topic.LATTICES], name)
        heard = Example(name[-MAX_NAME_LENGTH:], label, segment.content, segment.onebest)
        await self.teach([Model(self.recipe()).compact(heard)])
        return heard

    async def knowledge(self) -> Knowledge:
        knowledge = await Knowledge.load(self.reader, self.snapshot)
        if knowledge.is_blank:
            raise ModelError(f"app {self.reader.settings.app!r} has not been taught anything yet")
        return knowledge

    async def export(self) -> Model:
        knowledge = await self.knowledge()
        knowledge.model.notes[EXPORT_NOTE] = f"{knowledge.lineage.cluster}@{knowledge.position}"
        return knowledge.model

    def recipe(self) -> Recipe:
        """Enough of the cluster's recipe to check and compact examples."""
        return (
            Recipe.of(self.snapshot.preset, self.snapshot.units) if self.snapshot else Recipe.of()
        )

    async def _publish(self, model: Model, lineage: Lineage) -> None:
        producer, settings = await self.publisher.connect(), self.reader.settings
        await self.publisher.in_time(
            publish_snapshot(producer, settings, model, lineage), "the model"
        )

    async def _lesson_log_end(self) -> int:
        return await lesson_log_end(
            self.reader, self.snapshot.lineage.through if self.snapshot else 0
        )


@asynccontextmanager
async def open_teacher(settings: Settings) -> AsyncIterator[Teacher]:
    await prepare_topics(settings, KNOWLEDGE_TOPICS)
    async with open_reader(settings) as reader, AsyncPublisher(settings) as publisher:
        yield Teacher(reader, publisher, await current_snapshot(reader))
