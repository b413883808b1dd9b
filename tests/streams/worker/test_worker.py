import asyncio
import json
import re
import subprocess
from pathlib import Path

import psutil
import pytest
from aiokafka import AIOKafkaConsumer
from aiokafka.admin import NewTopic
from aiokafka.coordinator.assignors.range import RangePartitionAssignor as RangeAssignor

from latticetag.core import Example, Model, Segment
from latticetag.core.errors import InputError
from latticetag.streams.worker.in_memory import tag_in_memory
from tests.streams.harness import faults, traffic
from tests.streams.harness.checker import until
from tests.streams.harness.cluster import model_bytes
from tools.programs import program

WIRE_PAGE = Path(__file__).parents[3] / "docs" / "wire.md"
GOAL = "the striker scored a goal in the stadium"


def test_the_documented_producer_gets_json_labels_and_clean_metrics(cluster):
    cluster.teach_model()
    worker = cluster.start(label_format="json", log_format="json", log_level="info")
    (code,) = re.findall(r"```python\n(.*?)```", WIRE_PAGE.read_text(), re.DOTALL)
    code = code.replace("127.0.0.1:9092", cluster.kafka.broker)
    exec(code.replace("latticetag.lattices", f"{cluster.kafka.app}.lattices"), {})

    (label,) = cluster.kafka.wait_for("labels", 1)
    (record,) = cluster.kafka.records("labels")
    assert json.loads(record.value) == label and record.key == b"radio-one"
    assert (label["label"], label["text"]) == ("weather", "rain storm")
    assert label["model"] == worker.model() and label["latency_ms"] > 0
    assert worker.metric("labels_total", label="weather") == 1
    metrics = worker.get("/metrics")[1]
    subprocess.run([program("promtool"), "check", "metrics"], input=metrics, text=True, check=True)

    assert worker.stop() == 0
    assert {json.loads(line)["level"] for line in worker.log.splitlines()} == {"info"}
    assert not list(cluster.workplace.iterdir())


def test_without_a_model_events_wait_and_the_worker_says_why(cluster):
    worker = cluster.start()
    until(lambda: "latticetag teach" in worker.get("/readyz")[1], "the reason")
    assert (worker.get("/readyz")[0], worker.get("/healthz")[0]) == (503, 200)
    cluster.kafka.send("lattices", [(0, "one", traffic.event("one", 0, text=GOAL))])
    until(lambda: "no model yet" in worker.log, "the log line")
    assert cluster.kafka.lag() == 1

    cluster.teach_model()
    assert cluster.kafka.wait_for("labels", 1)[0]["label"] == "sport"
    worker.ready()


def test_a_worker_is_not_ready_and_tags_nothing_before_it_has_caught_up(cluster):
    cluster.teach_model()
    lessons = [Example(*example) for example in traffic.examples(3000, seed=1)]
    cluster.as_teacher(lambda teacher: teacher.teach(lessons))
    cluster.kafka.send("lattices", traffic.broadcasts(50))
    worker, probes = cluster.start(), []
    until(lambda: probes.append(worker.get("/readyz")) or probes[-1][0] == 200, "readiness")
    assert (503, "loading the model\n") in probes and worker.metric("examples") == 3000
    models = {label["model"] for label in cluster.kafka.wait_for("labels", 50)}
    assert models == {cluster.knowledge().version}


def test_transaction_markers_and_aborted_records_are_passed_over(cluster):
    async def send(topic, events, commit):
        async with cluster.kafka.producer(transactional_id=cluster.kafka.app) as producer:
            await producer.begin_transaction()
            for event in events:
                await (await cluster.kafka.put(producer, topic, 0, "one", event))
            await (producer.commit_transaction if commit else producer.abort_transaction)()

    lessons = [{"version": 1, "id": i, "label": k, "text": t} for i, k, t in traffic.examples(6)]
    first = cluster.start()
    until(lambda: "no model" in first.log, "the worker to start")
    asyncio.run(send("examples", lessons[5:], commit=False))
    asyncio.run(send("examples", lessons[:5], commit=True))
    until(lambda: first.metric("examples") == 5, "five examples")
    assert first.stop() == 0

    for number in range(3):
        asyncio.run(send("lattices", [traffic.event("one", number, text=GOAL)], commit=number != 1))
    second = cluster.start().ready()
    until(lambda: cluster.kafka.lag() == 0 == cluster.kafka.lag("examples"), "no lag")
    assert second.metric("examples") == 5
    assert [label["id"] for label in cluster.kafka.values("labels")] == ["s0", "s2"]


def test_an_event_whose_label_is_not_written_is_never_committed(cluster):
    cluster.teach_model()
    for topic in ("labels", "dead-letters"):
        cluster.kafka.configure(topic, max_message_bytes=50)
    stuck = cluster.start()
    sent = traffic.broadcasts(10)
    cluster.kafka.send("lattices", sent)
    until(lambda: "did not take a record" in stuck.get("/readyz")[1], "the worker to be stuck")
    stuck.kill()
    assert cluster.kafka.lag() == 10

    cluster.kafka.configure("labels", max_message_bytes=1_000_000)
    cluster.start()
    until(lambda: cluster.kafka.lag() == 0, "no lag")
    assert faults.audit(cluster.kafka, sent).dead_letters == 0


def test_a_group_that_refuses_the_worker_ends_it_with_the_cause(cluster):
    cluster.teach_model()

    async def squat():
        group = {"group_id": cluster.kafka.app, "partition_assignment_strategy": [RangeAssignor]}
        topic = f"{cluster.kafka.app}.labels"
        async with AIOKafkaConsumer(topic, bootstrap_servers=cluster.kafka.broker, **group):
            return await asyncio.to_thread(cluster.run, "worker", status=1)

    assert "cannot join the group" in asyncio.run(squat()).stderr


def test_a_recreated_or_widened_lattices_topic_loses_nothing(cluster):
    cluster.teach_model()
    first = cluster.start()
    cluster.kafka.send(
        "lattices", [(0, "one", traffic.event("one", n, text=GOAL)) for n in range(5)]
    )
    cluster.kafka.wait_for("labels", 5)
    first.stop()
    name = f"{cluster.kafka.app}.lattices"
    cluster.kafka.admin(lambda admin: admin.delete_topics([name]))
    create = lambda admin: admin.create_topics([NewTopic(name, 6, 1)])  # noqa: E731
    until(lambda: cluster.kafka.admin(create).topic_errors[0][1] == 0, "the topic to be made again")

    cluster.kafka.send(
        "lattices", [(0, "one", traffic.event("one", n, text=GOAL)) for n in range(5, 15)]
    )
    cluster.start()
    assert cluster.ask(GOAL, partition=5)["label"] == "sport"
    until(lambda: len(cluster.kafka.labels()) == 16, "every label")


def test_a_stopped_channel_has_its_story_closed_but_stays_in_the_metrics(cluster):
    cluster.teach_model()
    events = [traffic.event("one", n, text=GOAL, start=n / 10, end=n / 10) for n in range(3)]
    cluster.kafka.send("lattices", [(2, "one", event) for event in events])
    first = cluster.start(close_after=0.5, drop_after=2)
    (story,) = cluster.kafka.wait_for("stories", 1)
    assert (story["label"], story["segments"]) == ("sport", ["s0", "s1", "s2"])
    until(lambda: first.metric("channels") == 0, "the channel to be dropped")
    heard = first.metric("channel_last_heard_timestamp_seconds", channel="one")
    first.stop()

    second = cluster.start().ready()
    assert second.metric("channel_last_heard_timestamp_seconds", channel="one") == heard > 0
    assert len(cluster.kafka.values("stories")) == 1


def test_metrics_and_memory_are_bounded_however_many_channels_come(cluster):
    cluster.teach_model()
    cluster.kafka.send("lattices", traffic.broadcasts(1200, channels=1200))
    worker = cluster.start(max_channels=400)
    until(lambda: cluster.kafka.lag() == 0, "no lag")
    assert worker.metric("channels") == len(cluster.kafka.channels()) == 400
    assert len(worker.samples("channel_last_heard_timestamp_seconds")) == 200
    pushed_out = [
        label for label in cluster.kafka.values("labels") if int(label["channel"][7:]) < 800
    ]
    assert len(cluster.kafka.values("stories")) == sum(bool(label["label"]) for label in pushed_out)


def test_several_processes_share_one_port_and_end_with_their_parent(cluster):
    cluster.teach_model()
    parent = cluster.start("--processes", "2").ready()
    owners = lambda: {s.labels["process"] for s in parent.samples("consumer_lag")}  # noqa: E731
    until(lambda: owners() == {"0", "1"}, "both processes to have partitions")
    cluster.kafka.send("lattices", traffic.broadcasts(100))
    until(lambda: parent.metric("events_total") == 100, "every event")

    children = psutil.Process(parent.process.pid).children()
    parent.kill()
    until(
        lambda: all(not c.is_running() or c.status() == "zombie" for c in children), "them to end"
    )
    assert cluster.kafka.lag() == 0


def in_memory(segments):
    async def feed():
        for segment in segments:
            yield segment

    async def collect():
        return [record async for record in tag_in_memory(Model.from_bytes(model_bytes()), feed())]

    return asyncio.run(collect())


def test_the_agent_runs_in_memory_and_closes_its_stories_at_the_end():
    *labels, story = in_memory(
        [Segment(f"s{n}", GOAL, channel="one", start=n, end=n) for n in range(3)]
    )
    assert [label["label"] for label in labels] == ["sport"] * 3
    assert story["segments"] == ["s0", "s1", "s2"]


def test_in_memory_a_segment_without_a_channel_is_an_error():
    with pytest.raises(InputError, match="channel"):
        in_memory([Segment("s0", GOAL)])
