"""The consumer that feeds Faust's agents, in place of Faust's own.

Faust's counts the record after a gap in the offsets as acknowledged, takes a failed commit for a
good one, and pays for a thread and four tasks per record. This one stays on the agents' loop,
hands them one batch at a time, and commits only what its Owner has made durable.
"""

import asyncio
import logging
import os
import socket
from collections.abc import Iterable
from typing import Any, NoReturn, Protocol

from aiokafka import ConsumerRebalanceListener, TopicPartition, errors
from aiokafka.errors import KafkaError
from faust.transport.consumer import Consumer
from faust.types import TP, AppT, ConsumerMessage, Message

from latticetag.streams.kafka.clients import new_consumer
from latticetag.streams.kafka.errors import BrokerError
from latticetag.streams.kafka.reading import Offsets, Record
from latticetag.streams.kafka.retrying import persist
from latticetag.streams.kafka.settings import Settings

log = logging.getLogger(__name__)

BATCH_RECORDS = 64
COMMIT_INTERVAL = 0.25
REFUSALS = (
    errors.GroupAuthorizationFailedError,
    errors.InconsistentGroupProtocolError,
    errors.InvalidSessionTimeoutError,
)


class Owner(Protocol):
    """Whoever keeps state for the partitions that the group gives to this worker."""

    async def take_over(self, partitions: set[TopicPartition], generation: int) -> None:
        """Load their state. No record is delivered before this returns."""

    async def keep_pace(self) -> None:
        """Called between batches. The next is not fetched before this returns."""

    async def make_durable(self) -> None:
        """Return once everything that the agents have done is safe in Kafka."""

    def let_go(self) -> None:
        """Forget the partitions."""

    def fail(self, error: BaseException) -> None:
        """Consuming cannot go on."""


class GroupConsumer(Consumer):
    def __init__(self, app: AppT, settings: Settings, owner: Owner) -> None:
        super().__init__(
            app.transport,
            callback=app.topics.on_message,
            on_partitions_revoked=self._unused,
            on_partitions_assigned=self._unused,
            commit_interval=COMMIT_INTERVAL,
            beacon=app.beacon,
        )
        self.handled: Offsets = {}
        """For each partition, the offset below which the agents have seen everything."""
        self._owner = owner
        self._committed: Offsets = {}
        self._delivered: Offsets = {}
        self._with_agents = 0
        self._batch_done = asyncio.Event()
        self._committing = asyncio.Lock()
        self._feeding: asyncio.Task[None] | None = None
        self._leaving = False
        self._client = new_consumer(
            settings,
            client_id=f"{socket.gethostname()}-{os.getpid()}",
            group_id=settings.app,
            session_timeout_ms=int(settings.session_timeout * 1000),
            heartbeat_interval_ms=int(settings.session_timeout * 1000 / 12),
            rebalance_timeout_ms=30_000,
            max_poll_interval_ms=2**31 - 1,  # waiting for a model or a broker is no reason to leave
            metadata_max_age_ms=30_000,
        )

    async def on_start(self) -> None:
        await self._client.start()

    async def subscribe(self, topics: Iterable[str]) -> None:
        self._client.subscribe(list(topics), listener=_Listener(self))

    def assignment(self) -> set[TP]:
        return {TP(*partition) for partition in self._client.assignment()}

    async def begin(self, partitions: set[TopicPartition]) -> None:
        if not self._leaving:
            await self.app.topics.on_partitions_assigned(self.assignment())
            generation = self._client._coordinator.generation
            self._feeding = asyncio.create_task(self._feed(partitions, generation))

    async def finish(self) -> None:
        """Let the agents end their batch, commit it, and give up the partitions."""
        if self._feeding is not None:
            self._feeding.cancel()
            await asyncio.wait([self._feeding])
            await self._until_batch_done()
            await self.commit()
        self._feeding, self.handled, self._committed = None, {}, {}
        self._owner.let_go()

    async def leave(self) -> None:
        """Call this while the agents still run."""
        self._leaving = True
        await self.finish()
        await self._client.stop()

    async def on_stop(self) -> None:
        await self._client.stop()

    async def _feed(self, partitions: set[TopicPartition], generation: int) -> None:
        try:
            await self._owner.take_over(partitions, generation)
            while True:
                # Positions, unlike acks, also move past transaction markers.
                self.handled = {tp: await self._client.position(tp) for tp in partitions}
                until = self.loop.time() + COMMIT_INTERVAL
                while self.loop.time() < until:
                    await self._feed_batch()
        except Exception as error:
            self._owner.fail(error)

    async def _feed_batch(self) -> None:
        for records in (await persist("fetching", self._fetch)).values():
            for record in records:
                message = self._to_message(TP(record.topic, record.partition), record)
                await self.callback(message)  # only queues it
                self._with_agents += 1
                self._delivered[message.tp] = message.offset + 1
        await self._until_batch_done()
        await self._owner.keep_pace()

    async def _fetch(self) -> dict[TopicPartition, list[Record]]:
        return dict(await self._client.getmany(timeout_ms=250, max_records=BATCH_RECORDS))

    async def _until_batch_done(self) -> None:
        if self._with_agents:
            self._batch_done.clear()
            await self._batch_done.wait()

    def _to_message(self, tp: TP, record: Record) -> ConsumerMessage:
        seconds = record.timestamp / 1000
        place = (record.topic, record.partition, record.offset, seconds, record.timestamp_type)
        generation = self.app.consumer_generation_id
        content = (None, record.key, record.value, None)
        return ConsumerMessage(*place, *content, tp=tp, generation_id=generation)

    def ack(self, message: Message) -> bool:
        """An agent is done with it. One missing ack holds back its batch and all that follow."""
        self._with_agents -= 1
        if not self._with_agents:
            self.handled |= self._delivered
            self._delivered.clear()
            self._batch_done.set()
        return True

    async def commit(self, topics: object = None, start_new_transaction: bool = True) -> bool:
        """Faust calls this every COMMIT_INTERVAL."""
        self._check_membership()
        async with self._committing:
            offsets = dict(self.handled.items() - self._committed.items())
            try:
                await self._owner.make_durable()
                if offsets:
                    await self._client.commit({TopicPartition(*tp): n for tp, n in offsets.items()})
            except KafkaError as error:
                log.info("a commit failed; the next, or the next owner, makes up for it: %s", error)
                return False
            except Exception as error:
                self._owner.fail(error)
                raise
            self._committed |= offsets
            return True

    def _check_membership(self) -> None:
        """aiokafka rejoins only once its last error is seen, which otherwise takes a fetch."""
        coordinator = self._client._coordinator
        try:
            coordinator.check_errors()
        except KafkaError as error:
            problem = f"cannot join the group {coordinator.group_id}: {error}"
            if isinstance(error, REFUSALS) or coordinator._coordination_task.done():
                self._owner.fail(BrokerError(problem))
            else:
                log.warning("%s; trying again", problem)

    async def verify_all_partitions_active(self) -> None:
        """The worker's own probes and metrics say whether it is keeping up."""

    def _unused(self, *arguments: Any, **options: Any) -> NoReturn:
        raise NotImplementedError("only Faust's own fetcher and tables need this")

    create_topic = earliest_offsets = highwater = highwaters = key_partition = position = _unused
    seek_to_committed = seek_wait = topic_partitions = _unused
    _commit = _getmany = _new_topicpartition = _seek = _unused


class _Listener(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, consumer: GroupConsumer) -> None:
        self._consumer = consumer

    async def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        await self._consumer.finish()

    async def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        await self._consumer.begin(set(assigned))
