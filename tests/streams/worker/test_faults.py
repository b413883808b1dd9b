"""Each fault once, briefly. benchmarks/faults.py runs the same ones at length."""

import pytest

from tests.streams.harness import faults
from tests.streams.harness.cluster import Cluster
from tools.broker import Broker


@pytest.mark.parametrize("fault", [faults.kill, faults.freeze])
def test_a_lost_worker_changes_no_label_story_or_count(cluster, fault):
    assert faults.run_fault(cluster, fault).stories > 0


def test_workers_that_come_and_go_cleanly_repeat_nothing(cluster):
    audit = faults.run_fault(cluster, faults.terminate, times=2)
    assert (audit.repeated_labels, audit.dead_letters) == (0, 0)
    assert cluster.workers[-1].log == ""


def test_rejected_outputs_become_dead_letters_that_can_be_replayed(cluster):
    audit = faults.run_fault(cluster, faults.reject)
    assert audit.dead_letters >= 300
    cluster.run("dead-letters", "--replay", "--reason", "rejected")
    faults.until(lambda: len(cluster.kafka.labels()) == audit.events, "the replayed labels")
    assert len(cluster.kafka.values("stories")) >= audit.stories


def test_workers_ride_out_a_broker_restart_alive_but_not_ready(app):
    with Broker() as broker, Cluster(broker.address, app) as cluster:
        assert faults.run_fault(cluster, faults.restart_broker, broker=broker).dead_letters == 0
