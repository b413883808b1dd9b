"""The cluster under faults and at scale, on a real broker, with small made-up lattices.

    python -m benchmarks.faults [PART...] [--events 20000]

Each fault ends with an audit against a fault-free run, and any difference stops the benchmark.
"""

import argparse
import random
import statistics
import time
from functools import partial

from latticetag.core import Example, Model
from latticetag.streams import Publisher
from tests.streams.harness import faults, traffic
from tests.streams.harness.checker import until
from tests.streams.harness.cluster import Cluster, scratch_cluster
from tools.broker import Broker

MANY = 100_000


def under_fault(fault, times, events):
    with scratch_cluster() as cluster:
        return describe(faults.run_fault(cluster, fault, times=times, events=events))


def under_broker_restart(events):
    with Broker() as broker, Cluster(broker.address, "bench") as cluster:
        audit = faults.run_fault(cluster, faults.restart_broker, broker=broker, events=events)
    return describe(audit)


def describe(audit):
    return (
        f"{audit.events:,} events, none lost; labels, {audit.stories:,} stories and counts as"
        f" without the fault; {audit.repeated_labels:,} repeated labels,"
        f" {audit.dead_letters:,} dead letters"
    )


def takeover(events):
    """From `kill -9` to the label of an event sent just after it, holding 10,000 channels."""
    with scratch_cluster(partitions=12) as cluster:
        cluster.teach_model()
        cluster.kafka.send("lattices", traffic.broadcasts(events, channels=10_000, partitions=12))
        victim, delays = cluster.start(), []
        until(lambda: cluster.kafka.lag() == 0, "the channels to be heard", timeout=300)
        for number in range(3):
            heir = cluster.start()
            cluster.shared_by(victim, heir)
            partition = int(victim.samples("consumer_lag")[0].labels["partition"])
            victim.kill()
            killed_at = time.time()
            cluster.ask(f"goal {number}", partition)
            labels = (r for r in cluster.kafka.records("labels") if r.key.startswith(b"probe"))
            delays.append(max(record.timestamp for record in labels) / 1000 - killed_at)
            victim = heir
        held = f"{victim.metric('channels'):,.0f} channels in {victim.megabytes():.0f} MB"
    return f"{', '.join(f'{delay:.1f}' for delay in delays)} s; {held}"


def varied_examples(number):
    """Each has a few words of its subject among fifteen from a vocabulary of 50,000."""
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("abcdefghiklmnoprstu", k=7)) for _ in range(50_000)]
    for name, label, text in traffic.examples(number):
        yield Example(name, label, " ".join([*text.split()[:6], *rng.choices(vocabulary, k=15)]))


def replay(events):
    """From starting a worker until it is ready."""
    with scratch_cluster() as cluster:
        cluster.teach_model()
        cluster.start().ready().stop()  # so that nothing is left to compile
        with Publisher(cluster.product_settings()) as publisher:
            for example in varied_examples(MANY):
                publisher.teach(example)
        as_lessons = time_until_ready(cluster)
        model = Model.train(varied_examples(MANY))
        cluster.as_teacher(lambda teacher: teacher.switch_model(model, replace=True))
        return (
            f"{MANY:,} examples: as a snapshot {time_until_ready(cluster)}; as lessons {as_lessons}"
        )


def time_until_ready(cluster):
    began = time.monotonic()
    worker = cluster.start().ready()
    result = f"{time.monotonic() - began:.1f} s, {worker.megabytes():.0f} MB"
    assert worker.metric("examples") == MANY
    worker.stop()
    return result


def backlog(events):
    with scratch_cluster() as cluster:
        cluster.teach_model()
        cluster.kafka.send("lattices", traffic.broadcasts(MANY))
        worker = cluster.start().ready()
        began, sizes = time.monotonic(), []
        while worker.metric("events_total") < MANY:
            sizes.append(worker.megabytes())
            time.sleep(0.5)
        seconds = time.monotonic() - began
        until(lambda: cluster.kafka.lag() == 0, "the last commit")
        assert len(cluster.kafka.labels()) == MANY
    return (
        f"{MANY:,} events in {seconds:.0f} s; {sizes[0]:.0f} MB at first, {max(sizes):.0f} at most"
    )


def learning(events):
    """From sending a lesson until both of two workers report it, while they drain a backlog."""
    with scratch_cluster() as cluster:
        cluster.teach_model()
        workers, delays = [cluster.start(), cluster.start()], []
        cluster.shared_by(*workers)
        cluster.kafka.send("lattices", traffic.broadcasts(5 * events))
        with Publisher(cluster.product_settings()) as publisher:
            for count in range(61, 81):
                began = time.monotonic()
                publisher.teach(Example(f"new{count}", f"label{count}", f"opera number {count}"))
                while not all(worker.metric("examples") == count for worker in workers):
                    pass
                delays.append(1000 * (time.monotonic() - began))
        waiting = cluster.kafka.lag()
    middle, most = statistics.median(delays), max(delays)
    return f"median {middle:.0f} ms, at most {most:.0f} ms, with {waiting:,} events still waiting"


PARTS = {
    "kill": partial(under_fault, faults.kill, 3),
    "rebalance": partial(under_fault, faults.rebalance, 20),
    "freeze": partial(under_fault, faults.freeze, 3),
    "broker": under_broker_restart,
    "reject": partial(under_fault, faults.reject, 1),
    "terminate": partial(under_fault, faults.terminate, 3),
    "takeover": takeover,
    "replay": replay,
    "backlog": backlog,
    "learning": learning,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--events", type=int, default=20_000, help="at least, for each fault")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in arguments.parts or PARTS:
        print(f"{name}: {PARTS[name](arguments.events)}", flush=True)


if __name__ == "__main__":
    main()
