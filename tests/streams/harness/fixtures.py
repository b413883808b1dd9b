import pytest

from tests.streams.harness.cluster import Cluster


@pytest.fixture
def cluster(broker, app):
    with Cluster(broker, app) as cluster:
        yield cluster
        for worker in cluster.workers:
            assert "Traceback" not in worker.log, worker.log
