"""Writes and reads an app's topics as docs/wire.md describes them, with none of our own code."""

import asyncio
import json
import time
from collections import defaultdict

import msgpack
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

WINDOW = 1024


def until(condition, what, timeout=90):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(0.05)
    return value


def parse(value):
    return json.loads(value) if value.startswith(b"{") else msgpack.unpackb(value)


class Checker:
    def __init__(self, broker, app):
        self.broker, self.app = broker, app
        self._seen = defaultdict(list)
        self._positions = {}

    def send(self, topic, events, **options):
        """Events are (partition, key, value); a value that is a map is packed."""

        async def send():
            async with self.producer(**options) as producer:
                sent = [await self.put(producer, topic, *event) for event in events]
                return [written.offset for written in await asyncio.gather(*sent)]

        return asyncio.run(send())

    def producer(self, **options):
        sizes = {"max_request_size": 2**30, "max_batch_size": 2**18}
        options = {"enable_idempotence": True, **sizes, **options}
        return AIOKafkaProducer(bootstrap_servers=self.broker, **options)

    async def put(self, producer, topic, partition, key, value):
        value = msgpack.packb(value) if isinstance(value, dict) else value
        key = key.encode() if isinstance(key, str) else key
        return await producer.send(f"{self.app}.{topic}", value, key, partition)

    def records(self, topic, afresh=False):
        """All of them. Without `afresh`, only what is new is fetched."""
        if afresh:
            return asyncio.run(self._read(topic, {}))
        self._seen[topic] += asyncio.run(self._read(topic, self._positions))
        return self._seen[topic]

    def values(self, topic):
        return [parse(record.value) for record in self.records(topic)]

    def labels(self):
        """By channel and id, the first of each."""
        return {(label["channel"], label["id"]): label for label in self.values("labels")[::-1]}

    def wait_for(self, topic, count):
        return until(lambda: len(v := self.values(topic)) >= count and v, f"{count} {topic}")

    def table(self, topic):
        """What is left of a changelog once compaction has done its worst."""
        last = {(r.partition, r.key): r.value for r in self.records(topic)}
        return {key: msgpack.unpackb(value) for key, value in last.items() if value is not None}

    def channels(self):
        """Each channel's state that has come furthest."""
        states = sorted(
            self.table("channels").items(), key=lambda i: (i[1]["offset"], i[1]["phase"])
        )
        return {key.decode().partition("/")[2]: state for (_, key), state in states}

    def frequencies(self):
        """By partition, the terms of its window by offset."""
        windows = defaultdict(dict)
        for (partition, _), page in self.table("frequencies").items():
            windows[partition].update(zip(page["offsets"], page["terms"], strict=True))
        return {p: dict(sorted(window.items())[-WINDOW:]) for p, window in windows.items()}

    def ends(self, topic):
        async def ends():
            async with AIOKafkaConsumer(bootstrap_servers=self.broker) as consumer:
                return await consumer.end_offsets(await self._partitions(topic))

        return asyncio.run(ends())

    def lag(self, topic="lattices"):
        ends = self.ends(topic)
        committed = self.admin(lambda admin: admin.list_consumer_group_offsets(self.app))
        return sum(
            end - (committed[tp].offset if tp in committed else 0) for tp, end in ends.items()
        )

    def configure(self, topic, **settings):
        """Change these settings, spelt with underscores, and keep the topic's others."""
        name, kind = f"{self.app}.{topic}", ConfigResourceType.TOPIC
        (described,) = self.admin(lambda a: a.describe_configs([ConfigResource(kind, name)]))
        own = {key: value for key, value, _, source, *_ in described.resources[0][4] if source == 1}
        own |= {key.replace("_", "."): str(value) for key, value in settings.items()}
        (answer,) = self.admin(lambda a: a.alter_configs([ConfigResource(kind, name, own)]))
        assert answer.resources[0][0] == 0, answer

    def compact(self, topic):
        """Have the broker compact everything that the topic holds now."""
        self.configure(topic, segment_ms=1, min_cleanable_dirty_ratio=0, delete_retention_ms=0)

        def compacted():
            self.send(topic, [(tp.partition, "0/roll", None) for tp in self.ends(topic)])
            keys = [(r.partition, r.key) for r in self.records(topic, afresh=True) if r.value]
            return len(keys) == len(self.table(topic))

        until(compacted, f"{topic} to be compacted")

    def admin(self, request):
        async def ask():
            admin = AIOKafkaAdminClient(bootstrap_servers=self.broker)
            try:
                await admin.start()
                return await request(admin)
            finally:
                await admin.close()

        return asyncio.run(ask())

    async def _partitions(self, topic):
        name = f"{self.app}.{topic}"
        async with AIOKafkaProducer(bootstrap_servers=self.broker) as producer:
            return [TopicPartition(name, n) for n in await producer.partitions_for(name)]

    async def _read(self, topic, positions):
        records, partitions = [], await self._partitions(topic)
        async with AIOKafkaConsumer(bootstrap_servers=self.broker, fetch_max_wait_ms=5) as consumer:
            consumer.assign(partitions)
            ends = await consumer.end_offsets(partitions)
            for tp, start in (await consumer.beginning_offsets(partitions)).items():
                consumer.seek(tp, positions.setdefault(tp, start))
            while any(positions[tp] < end for tp, end in ends.items()):
                for batch in (await consumer.getmany(timeout_ms=200)).values():
                    records += batch
                positions |= {tp: await consumer.position(tp) for tp in partitions}
        return records
