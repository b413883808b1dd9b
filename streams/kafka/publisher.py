"""Sending segments and lessons to the workers. Nothing here imports Faust or Numba."""

import asyncio
import atexit
import threading
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, Self, TypeVar

from aiokafka import AIOKafkaProducer, errors

from latticetag.core.errors import LimitError
from latticetag.core.speech import Example, Segment
from latticetag.core.wire.events import encode_segment
from latticetag.core.wire.lessons import Forget, Relabel, encode_lesson
from latticetag.streams.kafka.clients import new_producer
from latticetag.streams.kafka.errors import DeliveryError
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic, prepare_topics

Result = TypeVar("Result")


class AsyncPublisher:
    """Sends in order, without waiting for each delivery, and never twice on a retry.

    A segment or example that is unfit to send raises InputError at once. One that the broker does
    not take raises DeliveryError from a later call, at the latest from `flush` or `close`. The
    publisher stays usable after either.
    """

    def __init__(self, settings: Settings | None = None, **overrides: Any) -> None:
        """Keywords such as `broker` and `app` override the settings or the environment."""
        self.settings = Settings.load(**dict(settings or {}) | overrides)
        self._producer: AIOKafkaProducer | None = None
        self._prepared: set[Topic] = set()
        self._connecting = asyncio.Lock()
        self._unconfirmed: dict[asyncio.Future[Any], str] = {}
        self._failures: list[tuple[str, BaseException]] = []

    async def __aenter__(self) -> Self:
        await self.connect()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def connect(self, *topics: Topic) -> AIOKafkaProducer:
        """Happens by itself on first use."""
        async with self._connecting:
            if self._producer is None or not self._prepared.issuperset(topics):
                await prepare_topics(self.settings, topics)
                self._prepared.update(topics)
            if self._producer is None:
                producer = new_producer(self.settings)
                try:
                    await self.in_time(producer.start())
                except BaseException:
                    await producer.stop()
                    raise
                self._producer = producer
            return self._producer

    async def publish(self, segment: Segment) -> None:
        """Send a segment, which must name its channel, to be labelled."""
        name = f"segment {segment.id!r}"
        try:
            value = encode_segment(segment)
        except LimitError as error:
            raise error.within(name) from None
        await self.send(Topic.LATTICES, (segment.channel or "").encode(), value, name)

    async def teach(self, example: Example) -> None:
        """Teaching an id again replaces it."""
        name = f"example {example.id!r}"
        try:
            value = encode_lesson(example)
        except LimitError as error:
            raise error.within(name) from None
        await self.send(Topic.EXAMPLES, example.id.encode(), value, name)

    async def forget(self, example_id: str) -> None:
        value = encode_lesson(Forget(example_id))
        await self.send(Topic.EXAMPLES, example_id.encode(), value, f"forgetting {example_id!r}")

    async def relabel(self, label: str, to: str | None) -> None:
        """Rename a label, merge it into another, or with None forget its examples."""
        value = encode_lesson(Relabel(label, to))
        await self.send(Topic.EXAMPLES, label.encode(), value, f"relabelling {label!r}")

    async def send(self, topic: Topic, key: bytes | None, value: bytes | None, name: str) -> None:
        """Send bytes as they are. `name` stands for them in an error."""
        if self._failures:
            await self.flush()
        producer = await self.connect(topic)
        delivery = await self.in_time(self._enqueue(producer, topic, key, value), name)
        self._unconfirmed[delivery] = name
        delivery.add_done_callback(self._settle)

    async def flush(self) -> None:
        """Wait until the broker has everything sent so far."""
        if self._unconfirmed:
            await self.in_time(asyncio.wait(list(self._unconfirmed)))
        if self._failures:
            raise await self._give_up()

    async def close(self) -> None:
        try:
            await self.flush()
        finally:
            await self._disconnect()

    async def _enqueue(
        self, producer: AIOKafkaProducer, topic: Topic, key: bytes | None, value: bytes | None
    ) -> asyncio.Future[Any]:
        send = partial(producer.send, topic.of(self.settings), value, key)
        while True:
            with suppress(errors.KafkaTimeoutError):  # the buffer is full; the deadline is ours
                delivery: asyncio.Future[Any] = await send()
                return delivery

    def _settle(self, delivery: asyncio.Future[Any]) -> None:
        error = None if delivery.cancelled() else delivery.exception()
        if (name := self._unconfirmed.pop(delivery, None)) and error:
            self._failures.append((name, error))

    async def in_time(self, work: Awaitable[Result], name: str = "") -> Result:
        try:
            async with asyncio.timeout(self.settings.delivery_timeout):
                return await work
        except TimeoutError:
            problem: Exception = TimeoutError(f"no answer in {self.settings.delivery_timeout:g} s")
        except errors.KafkaError as error:
            problem = error
        names = [*self._unconfirmed.values(), *filter(None, [name])] or ["the connection"]
        self._failures += [(name, problem) for name in names]
        raise await self._give_up()

    async def _give_up(self) -> DeliveryError:
        """A failure breaks the producer's sequence numbers, so the next send takes a new one."""
        failures, self._failures = self._failures, []
        await self._disconnect()
        name, error = failures[0]
        others = f" and {len(failures) - 1:,} more" if len(failures) > 1 else ""
        too_large = isinstance(error, errors.MessageSizeTooLargeError)
        cause = "larger than the topic's max.message.bytes" if too_large else error
        return DeliveryError(
            f"Kafka at {self.settings.broker} did not take {name}{others}: {cause}"
        )

    async def _disconnect(self) -> None:
        producer, self._producer = self._producer, None
        abandoned, self._unconfirmed = self._unconfirmed, {}
        if producer is not None:
            if abandoned:  # it would retry them for ever, and has no public way to be told not to
                producer._sender.sender_task.cancel()
            with suppress(TimeoutError):
                await asyncio.wait_for(producer.stop(), self.settings.connect_timeout)
            await producer.client.close()


class Publisher:
    """An AsyncPublisher for plain Python. Threads may share it. It flushes on exit."""

    def __init__(self, settings: Settings | None = None, **overrides: Any) -> None:
        self._publisher = AsyncPublisher(settings, **overrides)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        atexit.register(self.close)
        try:
            self._run(self._publisher.connect())
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def publish(self, segment: Segment) -> None:
        self._run(self._publisher.publish(segment))

    def teach(self, example: Example) -> None:
        self._run(self._publisher.teach(example))

    def forget(self, example_id: str) -> None:
        self._run(self._publisher.forget(example_id))

    def relabel(self, label: str, to: str | None) -> None:
        self._run(self._publisher.relabel(label, to))

    def flush(self) -> None:
        self._run(self._publisher.flush())

    def close(self) -> None:
        if self._loop.is_closed():
            return
        atexit.unregister(self.close)
        try:
            self._run(self._publisher.close())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _run(self, work: Coroutine[Any, Any, object]) -> None:
        if self._loop.is_closed():
            work.close()
            raise DeliveryError("the publisher is closed")
        asyncio.run_coroutine_threadsafe(work, self._loop).result()
