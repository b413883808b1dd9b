"""What a worker does for the partitions that it owns: load their state, and keep it durable."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from functools import partial

from aiokafka import TopicPartition

from latticetag.streams.cluster.channels import ChannelTable
from latticetag.streams.cluster.frequencies import FrequencyWindow
from latticetag.streams.cluster.replica import Replica
from latticetag.streams.kafka.outbox import Outbox, Output
from latticetag.streams.kafka.reading import open_reader
from latticetag.streams.kafka.retrying import persist
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import BESIDE_LATTICES, Topic, prepare_topics
from latticetag.streams.worker.tagging import Shard, Tagger

log = logging.getLogger(__name__)

NO_MODEL = "no model yet; run `latticetag teach`. Events wait in Kafka meanwhile"


class Ownership:
    def __init__(
        self,
        settings: Settings,
        counts: dict[Topic, int],
        replica: Replica,
        tagger: Tagger,
        outbox: Outbox,
        fail: Callable[[BaseException], None],
    ) -> None:
        self.partitions: set[TopicPartition] = set()
        self.assignments = 0
        self.has_served = False
        self.fail = fail
        self._settings = settings
        self._counts = counts
        self._replica = replica
        self._tagger = tagger
        self._outbox = outbox

    @property
    def leads(self) -> bool:
        """The group gives the one partition of the examples to one worker. That is the election."""
        return Topic.EXAMPLES.partition(self._settings) in self.partitions

    async def take_over(self, partitions: set[TopicPartition], generation: int) -> None:
        self.partitions = partitions
        self.assignments += 1
        if self._replica.knowledge.is_blank:
            log.warning(NO_MODEL)
        while self._replica.knowledge.is_blank:
            await asyncio.sleep(0.05)
        lattices = [tp for tp in partitions if tp.topic == Topic.LATTICES.of(self._settings)]
        if lattices:
            restore = partial(self._restore, lattices, generation)
            self._tagger.shards = await persist("loading the channels", restore)
        self.has_served = True
        log.info("serving partitions %s", sorted(self._tagger.shards))

    async def keep_pace(self) -> None:
        await self._outbox.hurry()

    async def make_durable(self) -> None:
        """Each step is in Kafka before the next begins, so a crash between two loses nothing."""
        shards, recipe = self._tagger.shards.values(), self._replica.model.recipe
        pages = [page for shard in shards for page in shard.frequencies.new_pages(recipe)]
        states = [state for shard in shards for state in shard.channels.changes()]
        deletions = [
            deletion
            for shard in shards
            for table in (shard.channels, shard.frequencies)
            for deletion in table.deletions()
        ]
        await self._write(pages)  # 1. with every label, story and dead letter so far
        await self._write(states)  # 2. which make a redelivered event be skipped
        await self._write(deletions)  # 3. of what those have replaced

    def let_go(self) -> None:
        self.partitions, self._tagger.shards = set(), {}

    async def _write(self, outputs: Iterable[Output]) -> None:
        for output in outputs:
            self._outbox.send(output)
        await self._outbox.flush()

    async def _restore(self, lattices: list[TopicPartition], generation: int) -> dict[int, Shard]:
        settings, counts = self._settings, self._counts
        if max(tp.partition for tp in lattices) >= counts[Topic.LATTICES]:  # some were added
            counts |= await prepare_topics(settings, [Topic.LATTICES, *BESIDE_LATTICES])
        capacity = -(-settings.max_channels // counts[Topic.LATTICES])
        changelogs = [t.partition(settings, n) for t in BESIDE_LATTICES for _, n in lattices]
        async with open_reader(settings) as reader:
            tables = await reader.read_tables(changelogs)
            ends = await reader.ends(lattices)
        shards = {}
        for (_, number), end in ends.items():
            channels = Topic.CHANNELS.partition(settings, number)
            frequencies = Topic.FREQUENCIES.partition(settings, number)
            shards[number] = Shard(
                ChannelTable(channels, generation, tables.pop(channels), capacity),
                FrequencyWindow(frequencies, tables.pop(frequencies), end),
                Topic.LABELS.partition(settings, number % counts[Topic.LABELS]),
            )
            await asyncio.sleep(0)
        return shards
