"""A worker's own copy of what the cluster knows, kept current outside the consumer group."""

import asyncio
import ctypes
import logging
from functools import partial

from latticetag.core import Model
from latticetag.core.errors import ModelError
from latticetag.streams.cluster.knowledge import (
    BRISK,
    GENTLE,
    PROMPT,
    Knowledge,
    lesson_log_end,
)
from latticetag.streams.cluster.snapshots import Snapshot, better
from latticetag.streams.kafka.errors import TopicError
from latticetag.streams.kafka.reading import Reader, open_reader
from latticetag.streams.kafka.retrying import persist
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic

log = logging.getLogger(__name__)


class Replica:
    def __init__(self, settings: Settings) -> None:
        self.knowledge = Knowledge(None, Model(), 0)
        self.caught_up = asyncio.Event()
        self.snapshots_position = 0
        """The offset below which every snapshot has been either loaded or passed over."""
        self._settings = settings
        self._following: asyncio.Task[None] | None = None

    @property
    def model(self) -> Model:
        return self.knowledge.model

    async def run(self) -> None:
        async with asyncio.TaskGroup() as self._tasks:
            await persist("following the snapshots", self._follow_snapshots)

    async def _follow_snapshots(self) -> None:
        pointers = Topic.SNAPSHOTS.partition(self._settings)
        async with open_reader(self._settings, wait_ms=500) as reader:
            best, ends = None, await reader.ends([pointers])
            async for record in reader.read(await reader.starts(ends), ends):
                best = better(best, record)
            await self._switch_to(best)
            self.snapshots_position = ends[pointers]
            reader.seek(ends)
            while True:
                before = best
                for record in await reader.poll():
                    best = better(best, record)
                if best is not before:
                    await self._switch_to(best)
                self.snapshots_position = await reader.position(pointers)

    async def _switch_to(self, snapshot: Snapshot | None) -> None:
        """The old model goes on tagging and learning until the new one has caught up with it."""
        try:
            async with open_reader(self._settings) as reader:
                self._swap(await self._load(reader, snapshot))
        except (ModelError, TopicError) as error:
            if not self.caught_up.is_set():
                raise
            log.error(
                "keeping model %s, since the next cannot be used: %s", self.model.version, error
            )

    async def _load(self, reader: Reader, snapshot: Snapshot | None) -> Knowledge:
        pace = GENTLE if self.caught_up.is_set() else BRISK
        knowledge = await Knowledge.load(reader, snapshot, pace)
        await lesson_log_end(reader, at_least=max(knowledge.position, self.knowledge.position))
        if knowledge.position < self.knowledge.position:
            await knowledge.catch_up(reader, PROMPT)
        return knowledge

    def _swap(self, knowledge: Knowledge) -> None:
        if self._following:
            self._following.cancel()
        self._tasks.create_task(_release(self.knowledge, self._following))
        self.knowledge = knowledge
        follow = partial(self._follow_lessons, knowledge)
        self._following = self._tasks.create_task(persist("following the lessons", follow))
        self.caught_up.set()
        log.info("model %s, with %d examples", self.model.version, len(self.model))

    async def _follow_lessons(self, knowledge: Knowledge) -> None:
        async with open_reader(self._settings, wait_ms=500) as reader:
            await knowledge.follow(reader)


async def _release(old: Knowledge, following: asyncio.Task[None] | None) -> None:
    """Or the worker would grow by a model with each swap."""
    if following:
        await asyncio.wait([following])
    del old.model  # the cancelled task's frames keep `old` until the next full collection
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # and glibc would keep the room
        await asyncio.to_thread(trim, 0)
