"""The deployments' own commands and environments, run natively against a real Prometheus."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from latticetag.streams import Publisher
from latticetag.streams.demo.broadcast import running_order
from tests.commands import eventually, json_lines, latticetag, running
from tests.deploy.manifests import DEPLOY, compose_services, container, output_of
from tools import dashboard
from tools.ports import free_port
from tools.programs import program

BIN = Path(sys.executable).parent


def fetch(address, path):
    """The body, or None until the server answers 200."""
    try:
        with urllib.request.urlopen(f"http://{address}{path}", timeout=30) as response:
            return response.read().decode()
    except (urllib.error.URLError, ConnectionError):
        return None


def query(stack, expression):
    """The series that have a number."""
    expression = expression.replace("$job", "latticetag").replace("$__rate_interval", "1m")
    answer = fetch(stack.prometheus, f"/api/v1/query?query={urllib.parse.quote(expression)}")
    series = json.loads(answer)["data"]["result"] if answer else []
    return [float(one["value"][1]) for one in series if one["value"][1] != "NaN"]


def natively(service, folder, **addresses):
    """Only addresses and paths differ from the container's."""
    changes = {f"LATTICETAG_{name.upper()}": str(value) for name, value in addresses.items()}
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | service["environment"] | changes | {"PATH": path}
    return running(service["command"], env=environment, cwd=folder)


def prometheus(folder, address, workers):
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    [job] = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": workers}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    command = [program("prometheus"), f"--web.listen-address={address}", "--log.level=warn"]
    return running(command, cwd=folder)


@contextmanager
def load(kafka):
    """Fifty lattices a second, on top of the feed's few."""
    done = threading.Event()

    def publish():
        with Publisher(**kafka) as publisher:
            for number, segment in enumerate(cycle(running_order())):
                publisher.publish(
                    replace(segment, channel=f"load-{number // 48}-{segment.channel}")
                )
                if done.wait(0.02):
                    return

    thread = threading.Thread(target=publish)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.fixture(scope="module")
def stack(broker, tmp_path_factory):
    """Compose's services, with one worker as Compose runs it and one as Kubernetes does."""
    latticetag("demo")  # as the image's build does, so that no service has to compile
    folder = tmp_path_factory.mktemp("stack")
    kafka = {"broker": broker, "app": f"stack-{os.urandom(6).hex()}"}
    *workers, monitor = (f"127.0.0.1:{free_port()}" for _ in range(3))
    services, pod = compose_services(), container("latticetag-worker")
    with ExitStack() as stack:
        start = stack.enter_context
        processes = [
            start(natively(service, folder, http=address, **kafka))
            for service, address in zip([services["worker"], pod], workers, strict=True)
        ]
        start(natively(services["feed"], folder, **kafka))
        start(prometheus(folder, monitor, workers))
        assert start(natively(services["teach"], folder, **kafka)).wait(240) == 0
        ready = pod["readinessProbe"]["httpGet"]["path"]
        eventually(lambda: all(fetch(worker, ready) for worker in workers))
        start(load(kafka))
        options = [f"--{name}={value}" for name, value in kafka.items()]
        yield SimpleNamespace(
            folder=folder,
            kafka=kafka,
            options=options,
            workers=workers,
            processes=processes,
            prometheus=monitor,
        )


def test_every_panel_has_data(stack):
    board = json.loads(dashboard.PATH.read_text())
    unanswered = {
        target["expr"] for panel in board["panels"] for target in panel.get("targets", ())
    }
    assert len(unanswered) > 25
    deadline = time.monotonic() + 90
    while unanswered and time.monotonic() < deadline:
        time.sleep(1)
        unanswered = {expression for expression in unanswered if not query(stack, expression)}
    assert unanswered == set()


def test_the_dashboard_shows_two_busy_workers_that_agree(stack):
    panels = {panel.title: panel for row in dashboard.ROWS.values() for panel in row}

    def shown(title):
        [expression] = panels[title].queries.values()
        return query(stack, expression)

    eventually(lambda: shown("Workers ready") == [2] and shown("Models in use") == [1])
    eventually(lambda: [events > 0 for events in shown("Events a second")] == [True, True])
    assert shown("Examples known") == [120, 120]


def test_metrics_pass_promtool_and_include_all_that_alerts_and_docs_name(stack):
    exposed = fetch(stack.workers[0], "/metrics")
    output_of("promtool", "check", "metrics", input=exposed)
    names = set(re.findall(r"^# TYPE (latticetag_\w+)", exposed, re.MULTILINE))
    alerts = (DEPLOY / "prometheus/alerts.yml").read_text()
    assert set(re.findall(r"latticetag_\w+", alerts)) <= set(re.findall(r"\w+", exposed))
    docs = (DEPLOY.parent / "docs/operations.md").read_text()
    assert {name for name in names if f"`{name.removeprefix('latticetag_')}`" not in docs} == set()


def test_status_shows_the_workers_and_the_model(stack):
    status = json.loads(latticetag("status", "--json", *stack.options).stdout)
    assert len(status["workers"]) == 2
    assert sorted(n for worker in status["workers"] for n in worker["partitions"]) == [*range(12)]
    assert status["model"]["labels"]["weather"] == 24
    assert (
        f"Model {status['model']['version']}: 120 examples"
        in latticetag("status", *stack.options).stdout
    )


@pytest.mark.usefixtures("ffmpeg")
def test_the_listen_pod_turns_audio_into_labels_and_passes_its_probes(stack):
    pod, beat = container("latticetag-listen"), stack.folder / "heartbeat"
    (stack.folder / "feeds.txt").write_text("radio sample/bulletin.mp3\n")
    pod["command"] = [part.replace("/etc/latticetag/", "") for part in pod["command"]]

    def probes():
        in_pod = pod["environment"]["LATTICETAG_HEARTBEAT"]
        commands = (pod[probe]["exec"]["command"] for probe in ("startupProbe", "livenessProbe"))
        return [
            subprocess.run(
                [part.replace(in_pod, str(beat)) for part in command], capture_output=True
            ).returncode
            for command in commands
        ]

    assert probes() == [1, 1]
    with natively(pod, stack.folder, heartbeat=beat, **stack.kafka) as listen:
        assert listen.wait(240) == 0
    assert probes() == [0, 0]
    watch = ["watch", "--json", "--from-beginning", "--channel=radio", "--count=3", *stack.options]
    labels = [record["label"] for record in json_lines(latticetag(*watch).stdout)]
    assert labels == ["politics", "business", "weather"]


def test_the_feed_is_labelled_and_the_workers_stop_gracefully(stack):
    watch = ["watch", "--json", "--from-beginning", "--channel=city-radio", "--count=1"]
    assert json.loads(latticetag(*watch, *stack.options).stdout)["label"] == "sport"
    alive = container("latticetag-worker")["livenessProbe"]["httpGet"]["path"]
    for address, worker in zip(stack.workers, stack.processes, strict=True):
        assert fetch(address, alive)
        worker.send_signal(signal.SIGTERM)
    assert [worker.wait(30) for worker in stack.processes] == [0, 0]
