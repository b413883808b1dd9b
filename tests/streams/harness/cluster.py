"""Real worker processes and commands for one app."""

import asyncio
import atexit
import os
import signal
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
import uuid
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import count
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families

from latticetag.core import Example, Model
from latticetag.streams import Settings
from latticetag.streams.cluster.teaching import open_teacher
from latticetag.streams.kafka.topics import Topic
from tests.commands import LATTICETAG
from tests.streams.harness import traffic
from tests.streams.harness.checker import Checker, until
from tools.broker import Broker
from tools.ports import free_port

NEVER = 10**6
STEADY = {"refit_after": NEVER, "refit_interval": NEVER, "close_after": NEVER, "drop_after": NEVER}
"""Settings under which nothing happens by the wall clock."""


@cache
def model_bytes():
    return Model.train(Example(*example) for example in traffic.examples()).to_bytes()


class Worker:
    def __init__(self, cluster, arguments, settings):
        self.port = free_port()
        self.log_file = cluster.folder / f"worker-{self.port}.log"
        command = [*LATTICETAG, "worker", "--http", f"127.0.0.1:{self.port}", *arguments]
        with self.log_file.open("w") as log:
            options = {"env": cluster.environment(**settings), "cwd": cluster.workplace}
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **options)

    @property
    def log(self):
        return self.log_file.read_text()

    def get(self, path):
        """Status and text. The status is None if nothing answers."""
        assert self.process.poll() is None, f"the worker has ended:\n{self.log}"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=20) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return None, ""

    def ready(self):
        until(lambda: self.get("/readyz")[0] == 200, "the worker to be ready", timeout=180)
        return self

    def samples(self, name):
        families = text_string_to_metric_families(self.get("/metrics")[1])
        return [s for family in families for s in family.samples if s.name == f"latticetag_{name}"]

    def metric(self, name, **labels):
        return sum(s.value for s in self.samples(name) if labels.items() <= s.labels.items())

    def model(self):
        return next((sample.labels["version"] for sample in self.samples("model_info")), None)

    def partitions(self):
        return len(self.samples("consumer_lag"))

    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 1e6

    def cpu_seconds(self):
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])

    def signal(self, number):
        self.process.send_signal(number)

    def stop(self):
        self.signal(signal.SIGTERM)
        return self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Cluster:
    def __init__(self, broker, app, **settings):
        self.settings = {"broker": broker, "app": app, "partitions": 4, **STEADY, **settings}
        self.kafka = Checker(broker, app)
        self.workers = []
        self._folder = tempfile.TemporaryDirectory()
        self._probes = count()
        self.folder = Path(self._folder.name)
        self.workplace = self.folder / "workplace"
        self.workplace.mkdir()

    def __enter__(self):
        return self

    def __exit__(self, kind, *exception):
        for worker in self.workers:
            worker.kill()
            if kind and worker.log:
                print(worker.log, file=sys.stderr)
        self._folder.cleanup()

    def environment(self, **settings):
        """A setting of None means the default."""
        chosen = {k: v for k, v in (self.settings | settings).items() if v is not None}
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("LATTICETAG_")}
        return inherited | {f"LATTICETAG_{name.upper()}": str(v) for name, v in chosen.items()}

    def run(self, *arguments, status=0, **settings):
        command, environment = [*LATTICETAG, *map(str, arguments)], self.environment(**settings)
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done

    def product_settings(self):
        return Settings(
            **{name: value for name, value in self.settings.items() if value is not None}
        )

    def as_teacher(self, work):
        """Quicker than a command, which has to import everything."""

        async def teach():
            async with open_teacher(self.product_settings()) as teacher:
                return await work(teacher)

        return asyncio.run(teach())

    def teach_model(self, model=None):
        self.as_teacher(
            lambda teacher: teacher.switch_model(model or Model.from_bytes(model_bytes()))
        )

    def knowledge(self):
        """The model that a worker would have if it started now."""
        return self.as_teacher(lambda teacher: teacher.knowledge()).model

    def agreed(self, *workers):
        """Wait until the workers have everything that has been taught."""
        version = self.knowledge().version
        until(lambda: all(worker.model() == version for worker in workers), f"model {version}")
        return version

    def start(self, *arguments, **settings):
        self.workers.append(Worker(self, arguments, settings))
        return self.workers[-1]

    def shared_by(self, *workers):
        """Wait until these workers, and no others, have the partitions between them."""

        def shared():
            owned = [worker.partitions() for worker in workers]
            return all(owned) and sum(owned) == self.settings["partitions"]

        until(shared, "the partitions to be shared out")

    def ask(self, text, partition=0):
        """The label of a text, on a channel of its own."""
        channel = f"probe{next(self._probes)}"
        self.kafka.send("lattices", [(partition, channel, traffic.event(channel, 0, text=text))])
        return until(lambda: self.kafka.labels().get((channel, "s0")), f"a label for {text!r}")


@cache
def _lasting_broker(kind):
    broker = kind().__enter__()
    atexit.register(broker.__exit__)
    return broker.address


@contextmanager
def scratch_cluster(kind=Broker, **settings):
    """For benchmarks: a fresh app on the broker in LATTICETAG_TEST_BROKER, or one of this kind."""
    with ExitStack() as stack:
        address = os.environ.get("LATTICETAG_TEST_BROKER") or _lasting_broker(kind)
        cluster = Cluster(address, f"bench-{uuid.uuid4().hex[:8]}", **settings)
        names = [topic.of(cluster.product_settings()) for topic in Topic]
        stack.callback(cluster.kafka.admin, lambda admin: admin.delete_topics(names))
        yield stack.enter_context(cluster)
