import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from latticetag.core.errors import LimitError
from latticetag.core.speech import Segment
from latticetag.streams import AsyncPublisher, Publisher, read_results
from latticetag.streams.kafka.errors import DeliveryError
from latticetag.streams.kafka.results import RecentIdentities
from tests.streams.harness.checker import Checker
from tools.broker import Broker

NEVER_CLOSES = """
import sys
from latticetag.core import Segment
from latticetag.streams import Publisher

publisher = Publisher()
for number in range(500):
    publisher.publish(Segment(f"s{number}", "some words", channel="one"))
assert not {"faust", "numba"} & set(sys.modules)
"""


def segment(name, text="some words"):
    return Segment(name, text, channel="one")


def ids(kafka):
    return [event["id"] for event in kafka.values("lattices")]


def test_it_is_light_and_flushes_on_exit(cluster):
    subprocess.run([sys.executable, "-c", NEVER_CLOSES], env=cluster.environment(), check=True)
    assert ids(cluster.kafka) == [f"s{number}" for number in range(500)]


def test_the_documented_five_lines_publish(cluster):
    page = Path(__file__).parents[3] / "docs" / "cluster.md"
    (code,) = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    code = code.replace("127.0.0.1:9092", cluster.kafka.broker)
    subprocess.run([sys.executable, "-c", code], env=cluster.environment(), check=True)
    assert ids(cluster.kafka) == ["utterance-1"]


def test_refusals_name_the_segment_and_leave_the_publisher_usable(cluster):
    async def publish():
        async with AsyncPublisher(cluster.product_settings()) as publisher:
            await asyncio.to_thread(cluster.kafka.configure, "lattices", max_message_bytes=1000)
            with pytest.raises(LimitError, match=r"'vast'.*limit"):
                await publisher.publish(Segment("vast", "字" * 10**6, "字" * 10**6, "one"))
            await publisher.publish(segment("long", "word " * 1000))
            with pytest.raises(DeliveryError, match=r"'long'.*max\.message\.bytes"):
                await publisher.flush()
            await publisher.publish(segment("short"))

    asyncio.run(publish())
    assert ids(cluster.kafka) == ["short"]


def test_an_outage_is_ridden_out_once_each_or_else_reported(app):
    with Broker() as broker, Publisher(broker=broker.address, app=app, partitions=1) as patient:
        hasty = Publisher(broker=broker.address, app=app, delivery_timeout=3, connect_timeout=3)
        hasty.publish(segment("first"))
        hasty.flush()
        for number in range(600):
            patient.publish(segment(f"s{number}"))
            if number == 300:
                broker.kill()
        hasty.publish(segment("lost"))
        with pytest.raises(DeliveryError, match="'lost'"):
            hasty.close()
        broker.start()
        patient.flush()
        assert ids(Checker(broker.address, app)) == ["first", *(f"s{n}" for n in range(600))]


def test_realtime_sends_each_segment_no_sooner_than_it_ends(cluster):
    files = [cluster.folder / "short.srt", cluster.folder / "long.srt"]
    for file, end in zip(files, ("00,100", "03,000"), strict=True):
        file.write_text(f"1\n00:00:00,000 --> 00:00:{end}\nrain\n")
    cluster.run("publish", "--channel", "one", "--realtime", *files)
    first, second = cluster.kafka.records("lattices")
    assert second.timestamp - first.timestamp > 1000


def test_the_reader_drops_repeats_and_skips_what_is_not_a_label(cluster):
    label = {"version": 1, "channel": "one", "id": "a", "revision": 0, "final": False}
    final, story = (
        label | {"final": True},
        {"version": 1, "channel": "one", "story": "x", "segments": []},
    )
    Publisher(cluster.product_settings()).close()
    values = [label, b"\xc1", None, json.dumps(label).encode(), final, final | {"latency_ms": 9}]
    cluster.kafka.send("labels", [(0, "one", value) for value in values])
    cluster.kafka.send("stories", [(0, "one", story)] * 2)

    async def read(**options):
        return [r async for r in read_results(cluster.product_settings(), follow=False, **options)]

    assert [record["final"] for record in asyncio.run(read(since=0))] == [False, True]
    assert len(asyncio.run(read(since=0, labels=False, stories=True))) == 1
    assert asyncio.run(read()) == []


def test_identities_are_remembered_up_to_the_capacity_and_then_let_go():
    recent = RecentIdentities(capacity=100)
    assert all(recent.is_new(str(number)) for number in range(1000))
    assert not any(recent.is_new(str(number)) for number in range(900, 1000))
    assert recent.is_new("0")
