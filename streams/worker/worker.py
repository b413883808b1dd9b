"""One worker process: its parts, the order in which they start, and how they stop."""

import asyncio
import heapq
from collections.abc import Iterator

from faust.types import Message
from prometheus_client.core import Metric

from latticetag.streams.cluster.lessons import kept_lesson, read_lesson
from latticetag.streams.cluster.replica import Replica
from latticetag.streams.kafka.driver import GroupConsumer
from latticetag.streams.kafka.outbox import Outbox
from latticetag.streams.kafka.reading import Reader
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic
from latticetag.streams.worker.agents import App
from latticetag.streams.worker.dead_lettering import DeadLettering
from latticetag.streams.worker.lookout import Lookout
from latticetag.streams.worker.metrics import Metrics, gauge
from latticetag.streams.worker.ownership import NO_MODEL, Ownership
from latticetag.streams.worker.refitting import Refitting
from latticetag.streams.worker.tagging import Tagger


class Worker:
    def __init__(
        self, settings: Settings, counts: dict[Topic, int], reader: Reader, outbox: Outbox
    ) -> None:
        self._settings = settings
        self._outbox = outbox
        self._failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._metrics = Metrics()
        self._dead_letters = DeadLettering(settings, self._metrics)
        self._replica = Replica(settings)
        self._lookout = Lookout(reader, counts)
        self._refitting = Refitting(settings, self._replica, self._lookout, self._metrics)
        self._tagger = Tagger(settings, lambda: self._replica.model, outbox.send, self._metrics)
        self._owned = Ownership(settings, counts, self._replica, self._tagger, outbox, self._fail)

        self._app = app = App(settings, self._fail)
        app.add_agent("tag", app.topic(Topic.LATTICES.of(settings)), self._tagger.handle)
        app.add_agent("keep", app.topic(Topic.EXAMPLES.of(settings)), self._keep_lesson)
        app.consumer = self._consumer = GroupConsumer(app, settings, self._owned)
        app.feeders = [app.consumer, app.topics]

    async def run(self) -> None:
        """Until it is cancelled or a part fails. Only `leave` makes the last work count."""
        parts = [self._outbox.run(), self._lookout.run(), self._replica.run(), self._serve()]
        tasks = [asyncio.create_task(part) for part in parts]
        try:
            await asyncio.gather(self._failure, *tasks)
        finally:
            for task in tasks:
                task.cancel()

    async def leave(self) -> None:
        """Finish the events in hand, and give the partitions to the other workers at once."""
        await self._consumer.leave()
        await self._app.stop()

    def why_not_ready(self) -> str | None:
        if not self._replica.caught_up.is_set():
            return "loading the model"
        if self._lookout.reachable_since is None:
            return "Kafka is not answering"
        if self._replica.knowledge.is_blank:
            return NO_MODEL
        return self._outbox.problem if self._owned.has_served else "joining the group"

    def collect(self) -> Iterator[Metric]:
        self._metrics.rebalances = self._owned.assignments
        yield from self._metrics.collect()
        yield gauge("consumer_lag", "Events waiting.", self._lag(), by="partition")
        yield from self._collect_channels()
        yield from self._collect_model()

    async def _serve(self) -> None:
        await self._replica.caught_up.wait()  # the group must not wait for our replay
        await self._app.start()
        await asyncio.gather(
            self._lookout.when_caught_up(
                lambda: self._consumer.handled, self._tagger.retire_channels
            ),
            self._refitting.run(lambda: self._owned.leads),
        )

    def _keep_lesson(self, message: Message) -> None:
        """Every worker learns from the examples topic itself. The leader also keeps the lesson."""
        try:
            lesson = read_lesson(message.value, message.timestamp)
            self._outbox.send(kept_lesson(self._settings, message.offset, lesson))
            self._metrics.lessons += 1
        except Exception as error:
            self._outbox.send(self._dead_letters.unusable(message, error))

    def _fail(self, error: BaseException) -> None:
        if not self._failure.done():
            self._failure.set_exception(error)

    def _lag(self) -> dict[str, float]:
        return {
            str(tp.partition): max(0, self._lookout.ends.get(tp, 0) - offset)
            for tp, offset in self._consumer.handled.items()
            if tp.topic == Topic.LATTICES.of(self._settings)
        }

    def _collect_channels(self) -> Iterator[Metric]:
        tables = [shard.channels.states for shard in self._tagger.shards.values()]
        states = [item for table in tables for item in table.items()]
        yield gauge("channels", "Channels held.", sum(s.context is not None for _, s in states))
        # The longest silent, but names heard only once come last: they may be anyone's noise.
        named = heapq.nsmallest(
            self._settings.metric_channels, states, lambda i: (i[1].segments < 2, i[1].heard_at)
        )
        heard = {name: state.heard_at for name, state in named}
        yield gauge("channel_last_heard_timestamp_seconds", "When last heard.", heard, by="channel")

    def _collect_model(self) -> Iterator[Metric]:
        replica, end = self._replica, self._lookout.end
        lag = {
            "lessons": max(0, end(Topic.EXAMPLES) - replica.knowledge.position),
            "snapshots": max(0, end(Topic.SNAPSHOTS) - replica.snapshots_position),
        }
        yield gauge("changelog_lag", "Records not yet applied to the model.", lag, by="changelog")
        if replica.caught_up.is_set():
            model = replica.model
            yield gauge("examples", "Examples known.", len(model))
            yield gauge("index_rows", "Rows in the index.", model.index_rows)
            yield gauge("model_info", "The model that answers.", {model.version: 1}, by="version")
