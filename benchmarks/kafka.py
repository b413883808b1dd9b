"""Speed, latency and memory through Kafka, with a corpus's test lattices.

    python -m benchmarks.kafka CORPUS MODEL [PART...] [--plot FILE]

It starts a broker of its own, unless LATTICETAG_TEST_BROKER names one.
"""

import argparse
import asyncio
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path

import msgpack
import numpy as np
import uvloop
from faust.types import Message

from benchmarks.corpora import Corpus
from benchmarks.running import settle_heap
from latticetag.core import Model
from latticetag.core.wire.events import encode_segment
from latticetag.streams import Settings
from latticetag.streams.worker.metrics import Metrics
from latticetag.streams.worker.tagging import Shard, Tagger
from tests.streams.harness.checker import until
from tests.streams.harness.cluster import scratch_cluster
from tools.broker import SteadyBroker

PARTITIONS = 12
CHANNELS = 48
BACKLOG = 30_000
SCRAPE_INTERVAL = 1.0
LOADS = (0.1, 0.25, 0.5, 0.75)
SECONDS_PER_LOAD = 6
WARM_UP_SECONDS = 20
TURNS = 3
LESSONS_PER_SECOND = 20
RELAY = (sys.executable, "-m", "benchmarks.relay")


def corpus_events(folder):
    """The test broadcast, as maps."""
    rows = Corpus(folder).running_order("test")
    return [msgpack.unpackb(encode_segment(row.segment)) for row in rows]


def on_many_channels(events):
    """Endless (partition, key, event). Each channel plays the broadcast from a point of its own."""
    for step in count():
        place = {"id": f"s{step}", "start": 5.0 * step, "end": 5.0 * step + 4.5}
        for number in range(CHANNELS):
            event, name = events[(step + 13 * number) % len(events)], f"channel{number}"
            yield number % PARTITIONS, name, event | place | {"channel": name}


@contextmanager
def taught_cluster(model):
    with scratch_cluster(SteadyBroker, partitions=PARTITIONS) as cluster:
        cluster.teach_model(model)
        yield cluster


def drain(worker, total):
    """Events per second, and CPU seconds per event, once the worker is under way."""
    while worker.metric("events_total") < total / 10:
        time.sleep(SCRAPE_INTERVAL)
    first, cpu, began = worker.metric("events_total"), worker.cpu_seconds(), time.monotonic()
    while (done := worker.metric("events_total")) < 0.75 * total:
        time.sleep(SCRAPE_INTERVAL)
    events = done - first
    return events / (time.monotonic() - began), (worker.cpu_seconds() - cpu) / events


def drain_backlog(events, model, processes=1):
    with taught_cluster(model) as cluster:
        cluster.kafka.send("lattices", islice(on_many_channels(events), BACKLOG * processes))
        worker = cluster.start("--processes", str(processes)).ready()
        figures = drain(worker, BACKLOG * processes)
        assert not worker.metric("dead_letters_total")
        worker.stop()
        return figures


def worker_cpu_per_event(corpus, model):
    """Seconds, over a backlog of the corpus's test lattices. `model` is a Model."""
    return drain_backlog(corpus_events(Path(corpus)), model)[1]


def backlog(events, model, arguments):
    rate, cpu = drain_backlog(events, model)
    size = np.mean([len(msgpack.packb(event)) for event in events])
    return (
        f"{1000 * cpu:.3f} ms of worker CPU per event of {size / 1000:.0f} KB; {rate:,.0f} a second"
    )


def processes(events, model, arguments):
    one, two = (drain_backlog(events, model, count)[0] for count in (1, 2))
    return f"{one:,.0f} events a second with one, {two:,.0f} with two: {two / one:.2f} times"


async def offer(cluster, stream, rate, seconds, lessons=()):
    """Send at a steady rate. Returns each event's partition, offset and time of sending in ms."""
    settle_heap()  # a long collection here would reach the worker as a burst
    loop, sent, times, lessons = asyncio.get_running_loop(), [], [], iter(lessons)
    async with cluster.kafka.producer() as producer:
        await producer.partitions_for(f"{cluster.kafka.app}.lattices")
        began = loop.time()
        for number, event in enumerate(islice(stream, int(rate * seconds))):
            await asyncio.sleep(began + number / rate - loop.time())
            times.append(int(1000 * time.time()))
            sent.append(await cluster.kafka.put(producer, "lattices", *event))
            if number % max(1, int(rate / LESSONS_PER_SECOND)) == 0 and (
                lesson := next(lessons, None)
            ):
                await cluster.kafka.put(producer, "examples", 0, None, lesson)
        places = [(written.partition, written.offset) for written in await asyncio.gather(*sent)]
    return list(zip(places, times, strict=True))


def percentiles(cluster, sent):
    """Milliseconds from sending each event until the broker had its label: p50 and p99."""
    total = sum(cluster.kafka.ends("lattices").values())
    until(lambda: sum(cluster.kafka.ends("labels").values()) == total, "one label for each event")
    written = {(r.partition, r.offset): r.timestamp for r in cluster.kafka.records("labels")}
    return np.percentile([written[place] - at for place, at in sent], [50, 99])


def latency_at(cluster, stream, rate, seconds):
    return percentiles(cluster, uvloop.run(offer(cluster, stream, rate, seconds)))


def warm_up(cluster, stream, rate):
    cluster.kafka.configure("labels", message_timestamp_type="LogAppendTime")
    latency_at(cluster, stream, rate, WARM_UP_SECONDS)


def latency_curve(cluster, stream, peak):
    """For each load, the medians of a few turns."""
    warm_up(cluster, stream, peak / 2)
    turns = [
        [latency_at(cluster, stream, load * peak, SECONDS_PER_LOAD) for load in LOADS]
        for _ in range(TURNS)
    ]
    return np.median(turns, axis=0)


def latency(events, model, arguments):
    peak = arguments.peak or drain_backlog(events, model)[0]
    curves, stream = {}, on_many_channels(events)
    with taught_cluster(model) as cluster:
        command = [*RELAY, cluster.kafka.broker, cluster.kafka.app]
        with subprocess.Popen(command) as relay:
            try:
                curves["bare aiokafka relay"] = latency_curve(cluster, stream, peak)
            finally:
                relay.kill()
    with taught_cluster(model) as cluster:
        cluster.start().ready()
        curves["latticetag"] = latency_curve(cluster, stream, peak)
    if arguments.plot:
        plot(curves, peak, arguments.plot)
    lines = [f"p50 / p99 in ms, at shares of a peak of {peak:,.0f} events a second"]
    for name, curve in curves.items():
        points = (
            f"{load:.0%}: {a:.0f} / {b:.0f}" for load, (a, b) in zip(LOADS, curve, strict=True)
        )
        lines.append(f"  {name:20} {'   '.join(points)}")
    return "\n".join(lines)


def teaching(events, model, arguments):
    """Latency at half load: undisturbed, under a stream of lessons, and through a refit."""
    rate = (arguments.peak or drain_backlog(events, model)[0]) / 2
    label, stream = next(iter(model.label_counts())), on_many_channels(events)
    lessons = (
        event | {"id": f"lesson{n}", "label": label} for n, event in enumerate(cycle(events))
    )
    with taught_cluster(model) as cluster:
        worker = cluster.start(refit_after=3).ready()
        warm_up(cluster, stream, rate)

        def turn():
            runs = [uvloop.run(offer(cluster, stream, rate, 10, each)) for each in ((), lessons)]
            refitting, before = [], worker.model()
            while worker.model() == before:
                refitting += uvloop.run(offer(cluster, stream, rate, 10))
            return [percentiles(cluster, sent) for sent in (*runs, refitting)]

        medians = np.median([turn() for _ in range(TURNS)], axis=0)
        found = zip(("undisturbed", "teaching", "refitting"), medians, strict=True)
        figures = "; ".join(f"{name} {a:.0f} / {b:.0f}" for name, (a, b) in found)
        return (
            f"p50 / p99 in ms at {rate:,.0f} a second: {figures}; then {worker.megabytes():.0f} MB"
        )


def plot(curves, peak, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    rates = [load * peak for load in LOADS]
    for (name, curve), colour in zip(curves.items(), ("#888888", "#1f77b4"), strict=True):
        middle, tail = np.transpose(curve)
        axes.plot(rates, tail, "o-", color=colour, label=f"{name}, p99")
        axes.plot(rates, middle, "o--", color=colour, label=f"{name}, p50")
    axes.set(xlabel="events a second", ylabel="producer to label, ms", xlim=0, ylim=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path)


class NoMetrics(Metrics):
    def count_event(self):
        return None

    def count_outcome(self, outcome, latency):
        pass


def metrics(events, model, arguments):
    """In one process, the same events by turns with and without; and what one scrape costs."""
    settings, seconds = Settings(), [[], []]
    taggers = [
        Tagger(settings, lambda: model, lambda _: None, kind()) for kind in (Metrics, NoMetrics)
    ]
    for tagger in taggers:
        tagger.shards[0] = Shard.empty(settings)
    for offset, (_, _, event) in enumerate(islice(on_many_channels(events), BACKLOG)):
        message = Message("", 0, offset, 1.0, 0, None, None, msgpack.packb(event), None)
        for side in (0, 1) if offset // 16 % 2 else (1, 0):
            began = time.thread_time()
            taggers[side].handle(message)
            seconds[side].append(time.thread_time() - began)
    counted, bare = (sum(side[1000:]) for side in seconds)
    with taught_cluster(model) as cluster:
        worker = cluster.start().ready()
        cluster.kafka.send("lattices", islice(on_many_channels(events), 1000))
        until(lambda: cluster.kafka.lag() == 0, "the events")
        before = worker.cpu_seconds()
        for _ in range(200):
            worker.get("/metrics")
        scrape = (worker.cpu_seconds() - before) / 200
    return f"{counted / bare - 1:.1%} of the time per event, and {1000 * scrape:.1f} ms per scrape"


def memory(events, model, arguments):
    """Over the lattices, which take 26 GB of the broker's disk for each million."""
    return memory_course(on_many_channels(events), model, arguments)


def memory_on_text(events, model, arguments):
    """Over the corpus's written texts, each time with a word never heard before."""
    texts = [{"version": 1, "text": each.content[:200]} for each in Corpus(arguments.corpus).texts]
    stream = (
        (partition, key, event | {"text": f"{event['text']} new{number}"})
        for number, (partition, key, event) in enumerate(on_many_channels(texts))
    )
    return memory_course(stream, model, arguments)


def memory_course(stream, model, arguments):
    with taught_cluster(model) as cluster:
        worker = cluster.start(refit_interval=60).ready()
        sizes = [worker.megabytes()]
        for _ in range(10):
            cluster.kafka.send("lattices", islice(stream, arguments.events // 10))
            until(lambda: time.sleep(1) or cluster.kafka.lag() == 0, "the events", timeout=900)
            sizes.append(worker.megabytes())
        refits = worker.metric("refits_total", outcome="done")
    course = " ".join(f"{size:.0f}" for size in sizes)
    return f"MB with {len(model):,} examples, by tenths, through {refits:.0f} refits: {course}"


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (backlog, latency, teaching, metrics, processes, memory, memory_on_text)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--plot", type=Path, help="where to draw latency against load")
    parser.add_argument("--peak", type=float, help="events a second, if `backlog` has measured it")
    parser.add_argument("--events", type=int, default=1_000_000, help="for the memory parts")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    events, model = corpus_events(arguments.corpus), Model.load(arguments.model)
    for name in arguments.parts or PARTS:
        print(f"{name}: {PARTS[name](events, model, arguments)}", flush=True)


if __name__ == "__main__":
    main()
