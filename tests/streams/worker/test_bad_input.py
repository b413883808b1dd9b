import base64
import gzip
import json
import random

import msgpack
import numpy as np
import psutil
from faust.types import Message

from latticetag.core import Model
from latticetag.streams import Settings
from latticetag.streams.worker.metrics import Metrics
from latticetag.streams.worker.tagging import Shard, Tagger
from tests.streams.harness import traffic
from tests.streams.harness.checker import until
from tests.streams.harness.cluster import model_bytes


def good(number):
    return traffic.event("one", number, text="the striker scored a goal")


def with_columns(**columns):
    lattice = traffic.lattice(["rain", "storm"], random.Random(0)) | columns
    return msgpack.packb(traffic.event("one", 99, lattice=lattice))


def chain(arcs, per_step=10):
    sources = np.arange(arcs, dtype="<i4") // per_step
    return with_columns(
        source=sources.tobytes(),
        target=(sources + 1).tobytes(),
        word=bytes(4 * arcs),
        score=bytes(4 * arcs),
        times=np.arange(arcs // per_step + 1, dtype="<f4").tobytes(),
    )


BAD = [
    (b"\xc1", "invalid", "msgpack"),
    (msgpack.packb(good(0))[:-5], "invalid", "msgpack"),
    (None, "invalid", "empty"),
    (gzip.compress(bytes(10**7)), "invalid", "msgpack"),
    (msgpack.packb(good(0) | {"version": 2}), "invalid", "version"),
    (with_columns(source=[0, 1, 1, 1], target=[1, 0, 2, 2]), "invalid", "cycle"),
    (with_columns(score=[0.0, float("nan"), 0.0, 0.0]), "invalid", "score[1]"),
    (with_columns(word=[0, 1, 2, 4000]), "invalid", "word[3]"),
    (chain(250_000), "limit", "arcs"),
]


def test_bad_events_are_dead_lettered_whole_and_the_stream_goes_on(cluster):
    cluster.teach_model()
    worker = cluster.start()
    values = [good(0), *(value for value, _, _ in BAD), chain(100_000), good(100)]
    offsets = cluster.kafka.send("lattices", [(1, "one", value) for value in values])

    assert [label["id"] for label in cluster.kafka.wait_for("labels", 3)] == ["s0", "s99", "s100"]
    letters = cluster.kafka.wait_for("dead-letters", len(BAD))
    for letter, offset, (value, reason, words) in zip(letters, offsets[1:], BAD, strict=False):
        assert (letter["partition"], letter["offset"], letter["reason"]) == (1, offset, reason)
        assert (letter["key"], letter["value"]) == (b"one", value)
        assert words in letter["error"]
    until(lambda: cluster.kafka.lag() == 0, "no lag")
    assert worker.metric("dead_letters_total") == len(BAD)

    assert len(cluster.run("dead-letters").stdout.splitlines()) == len(BAD)
    (listed,) = cluster.run("dead-letters", "--json", 0).stdout.splitlines()
    assert base64.b64decode(json.loads(listed)["value"]) == b"\xc1"


def test_a_batch_that_inflates_past_the_limit_is_refused_in_little_memory(cluster):
    cluster.teach_model()
    worker = cluster.start().ready()
    memory = psutil.Process(worker.process.pid).memory_info().rss
    codecs = ["gzip", "lz4", "zstd"]
    for number, codec in enumerate(codecs):
        for value in (bytes(40_000_000), good(number)):
            cluster.kafka.send("lattices", [(0, "one", value)], compression_type=codec)

    assert len(cluster.kafka.wait_for("labels", len(codecs))) == len(codecs)
    letters = cluster.kafka.wait_for("dead-letters", len(codecs))
    assert [(letter["offset"], letter["reason"]) for letter in letters] == [
        (offset, "limit") for offset in (0, 2, 4)
    ]
    assert len(gzip.decompress(letters[0]["value"])) > 40_000_000
    assert psutil.Process(worker.process.pid).memory_info().rss < memory + 100e6


def test_a_dead_letter_too_large_for_its_topic_is_cut_and_says_so(cluster):
    cluster.teach_model()
    cluster.kafka.configure("dead-letters", max_message_bytes=10_000)
    cluster.start()
    cluster.kafka.send("lattices", [(0, "one", b"\xc1" * 100_000), (0, "one", good(0))])
    (letter,) = cluster.kafka.wait_for("dead-letters", 1)
    assert letter["truncated"] and letter["value"].startswith(b"\xc1" * 1000)
    assert "only part" in cluster.run("dead-letters", "--replay", status=1).stderr


def test_a_fault_of_our_own_costs_one_event_and_is_dead_lettered():
    model, outputs, settings = Model.from_bytes(model_bytes()), [], Settings(app="a")
    models = iter([model] * 4 + [None] + [model] * 4)
    tagger = Tagger(settings, lambda: next(models), outputs.append, Metrics())
    tagger.shards[0] = Shard.empty(settings)
    for n in range(9):
        tagger.handle(Message("a.lattices", 0, n, 1.0, 0, None, None, msgpack.packb(good(n)), None))
    topics = [output.partition.topic for output in outputs]
    assert topics == ["a.labels"] * 4 + ["a.dead-letters"] + ["a.labels"] * 4
    letter = msgpack.unpackb(outputs[4].value)
    assert (letter["reason"], letter["value"]) == ("failed", msgpack.packb(good(4)))
