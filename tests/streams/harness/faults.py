"""Faults during traffic, and the audit that compares what came out with a fault-free run."""

import asyncio
import signal
import threading
from collections import defaultdict
from dataclasses import dataclass

import msgpack

from latticetag.core import Model
from latticetag.core.pipeline import Pipeline
from latticetag.core.stories import Channel
from latticetag.core.wire.events import decode_segment
from tests.streams.harness import traffic
from tests.streams.harness.checker import WINDOW, until
from tests.streams.harness.cluster import model_bytes

BURST = 10


class Feed(threading.Thread):
    """Sends at a steady rate until it is told to finish, and then the rest of `least` at once."""

    def __init__(self, cluster, least, rate):
        super().__init__(daemon=True)
        self.sent = []
        self._kafka, self._least, self._rate = cluster.kafka, least, rate
        self._events = traffic.endless_broadcasts(24, cluster.settings["partitions"])
        self._finishing = threading.Event()
        self._delivered = False

    def run(self):
        asyncio.run(self._send())

    def finish(self):
        self._finishing.set()
        self.join()
        assert self._delivered
        return self.sent

    async def _send(self):
        deliveries = []
        async with self._kafka.producer() as producer:
            while not self._finishing.is_set() or len(self.sent) < self._least:
                for _ in range(BURST):
                    self.sent.append(next(self._events))
                    deliveries.append(await self._kafka.put(producer, "lattices", *self.sent[-1]))
                await asyncio.sleep(0 if self._finishing.is_set() else BURST / self._rate)
            await asyncio.gather(*deliveries)
        self._delivered = True


def busy(worker, events=200):
    """Wait until it has handled so many more events."""
    before = worker.ready().metric("events_total")
    until(lambda: worker.metric("events_total") >= before + events, "the worker to tag")
    return worker


def no_fault(cluster, broker, times):
    busy(cluster.start())


def kill(cluster, broker, times):
    victim = cluster.start()
    for _ in range(times):
        heir = busy(cluster.start())
        busy(victim).kill()
        cluster.shared_by(heir)
        victim = heir


def terminate(cluster, broker, times):
    keeper = cluster.start()
    for _ in range(times):
        assert busy(cluster.start()).stop() == 0
        busy(keeper)


def rebalance(cluster, broker, times):
    keeper = busy(cluster.start())
    while keeper.metric("rebalances_total") <= times:
        busy(cluster.start(), 50).stop()
        cluster.shared_by(keeper)


def freeze(cluster, broker, times):
    sleeper, other = cluster.start(), cluster.start()
    for _ in range(times):
        cluster.shared_by(sleeper, other)
        busy(sleeper).signal(signal.SIGSTOP)
        cluster.shared_by(other)
        busy(other, 500)
        sleeper.signal(signal.SIGCONT)
        busy(sleeper)


def restart_broker(cluster, broker, times):
    workers = [cluster.start(), cluster.start()]
    for _ in range(times):
        cluster.shared_by(*workers)
        busy(workers[0])
        broker.kill()
        until(lambda: workers[0].get("/readyz")[0] == 503, "the worker to miss its broker")
        assert workers[0].get("/healthz")[0] == 200
        broker.start()
        for worker in workers:
            busy(worker)


def reject(cluster, broker, times):
    worker = busy(cluster.start())
    for topic in ("labels", "stories"):
        cluster.kafka.configure(topic, max_message_bytes=100)
    until(lambda: worker.metric("dead_letters_total", reason="rejected") >= 300, "rejections")
    for topic in ("labels", "stories"):
        cluster.kafka.configure(topic, max_message_bytes=1_000_000)
    busy(worker)


@dataclass
class Audit:
    events: int
    repeated_labels: int
    dead_letters: int
    stories: int


def run_fault(cluster, fault, *, broker=None, times=1, events=1000, rate=500):
    cluster.teach_model()
    feed = Feed(cluster, events, rate)
    feed.start()
    try:
        fault(cluster, broker, times)
    finally:
        sent = feed.finish()
    until(lambda: cluster.kafka.lag() == 0, "every event to be committed", timeout=300)
    return audit(cluster.kafka, sent)


def audit(kafka, sent):
    labels, stories, channels, windows = fault_free(sent)
    letters = kafka.values("dead-letters")
    assert {letter["reason"] for letter in letters} <= {"rejected"}
    rejected = [msgpack.unpackb(letter["value"]) for letter in letters]

    written = kafka.values("labels")
    for label in written:  # every copy, not only the first
        assert _bare(label) == labels[label["channel"], label["id"]]
    answered = {(r["channel"], r["id"]) for r in written + rejected if "id" in r}
    assert answered == labels.keys(), f"{len(labels.keys() - answered)} events were lost"

    told = kafka.values("stories") + [record for record in rejected if "segments" in record]
    assert all(_bare(story) == stories[story["story"]] for story in told)
    assert {story["story"] for story in told} == stories.keys()

    states = {name: (s["segments"], s["context"]) for name, s in kafka.channels().items()}
    assert states == channels
    assert kafka.frequencies() == windows
    repeats = len(written) - len(kafka.labels())
    return Audit(len(sent), repeats, len(letters), len(stories))


def fault_free(sent):
    """The same events through the pipeline alone."""
    pipeline = Pipeline(Model.from_bytes(model_bytes()))
    labels, stories, channels = {}, {}, {}
    segments, terms = defaultdict(int), defaultdict(list)
    for partition, name, event in sent:
        channel = channels.get(name) or channels.setdefault(name, Channel(name))
        outcome = pipeline.process(decode_segment(msgpack.packb(event)), channel)
        labels[name, event["id"]] = outcome.label.to_record()
        stories |= {story.story: story.to_record() for story in outcome.stories}
        segments[name] += 1
        terms[partition].append(outcome.terms)
    states = {name: (segments[name], channel.to_bytes()) for name, channel in channels.items()}
    windows = {p: dict([i for i in enumerate(t) if i[1]][-WINDOW:]) for p, t in terms.items()}
    return labels, stories, states, windows


def _bare(record):
    return {key: value for key, value in record.items() if key not in ("version", "latency_ms")}
