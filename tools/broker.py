"""A real Kafka broker on loopback, for tests and for trying things out.

python -m tools.broker [--port 9092]
"""

import argparse
import contextlib
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from tools.certificates import STORE_PASSWORD, make_certificates
from tools.kafka_jars import class_path
from tools.ports import LOOPBACK, free_port, is_open, wait_for_port
from tools.programs import program

SETTINGS: dict[str, object] = {
    "broker.id": 0,
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.dedupe.buffer.size": 16 << 20,
    "zookeeper.connection.timeout.ms": 60_000,
    "zookeeper.session.timeout.ms": 60_000,
}
ENDINGS = (signal.SIGINT, signal.SIGTERM)


class Broker:
    """Kafka and its ZooKeeper in a temporary folder, for the length of a `with` block.

    `stop` or `kill`, then `start`, restarts Kafka on the same port with the same data. It is set
    to start quickly and to compact at once.
    """

    java_options: tuple[str, ...] = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
    housekeeping: Mapping[str, object] = {
        "log.cleaner.backoff.ms": 200,
        "log.cleaner.min.cleanable.ratio": 0.01,
        "log.retention.check.interval.ms": 1000,
    }

    def __init__(self, port: int | None = None, settings: dict[str, object] | None = None) -> None:
        self.port = port or free_port()
        self.address = f"{LOOPBACK}:{self.port}"
        self.folder = Path(tempfile.mkdtemp(prefix="latticetag-kafka-"))
        self._zookeeper_port = free_port()
        self._zookeeper_address = f"{LOOPBACK}:{self._zookeeper_port}"
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._settings = SETTINGS | {
            "listeners": f"PLAINTEXT://{self.address}",
            "log.dirs": self.folder / "kafka",
            "zookeeper.connect": self._zookeeper_address,
            **self.housekeeping,
            **(settings or {}),
        }

    def __enter__(self) -> Self:
        try:
            self._start_zookeeper()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(self._running):
            self._end(name, signal.SIGKILL)
        shutil.rmtree(self.folder)

    def start(self) -> None:
        """Returns once Kafka serves clients."""
        self._serve("kafka", "kafka.Kafka", self._settings, self.port)
        while "started (kafka.server.KafkaServer)" not in self._log("kafka"):
            if self._running["kafka"].poll() is not None:
                raise RuntimeError(f"kafka did not start:\n{self._log('kafka')[-3000:]}")
            time.sleep(0.05)

    def stop(self) -> None:
        self._end("kafka", signal.SIGTERM)

    def kill(self) -> None:
        self._end("kafka", signal.SIGKILL)
        # ZooKeeper would hold the dead broker's id until its session timed out.
        self._run(
            "org.apache.zookeeper.ZooKeeperMain",
            "-server",
            self._zookeeper_address,
            "delete",
            "/brokers/ids/0",
        )
        self._run(
            "org.apache.zookeeper.ZooKeeperMain",
            "-server",
            self._zookeeper_address,
            "delete",
            "/controller",
        )

    def _start_zookeeper(self) -> None:
        # Java 14 and later print an address in a way that ZooKeeper 3.4 fails to resolve.
        names = f"localhost localhost/<unresolved> {LOOPBACK}/<unresolved> {socket.gethostname()}"
        (self.folder / "hosts").write_text(f"{LOOPBACK} {names}\n")
        (self.folder / "logging").write_text(
            "handlers=java.util.logging.ConsoleHandler\n"
            "java.util.logging.SimpleFormatter.format=%1$tT %4$s %5$s (%3$s)%6$s%n\n"
        )
        settings = {
            "dataDir": self.folder / "zookeeper",
            "clientPort": self._zookeeper_port,
            "clientPortAddress": LOOPBACK,
            "forceSync": "no",
        }
        main = "org.apache.zookeeper.server.ZooKeeperServerMain"
        self._serve("zookeeper", main, settings, self._zookeeper_port)

    def _serve(self, name: str, main: str, settings: dict[str, object], port: int) -> None:
        if is_open(port):
            raise OSError(f"{LOOPBACK}:{port} is already in use")
        properties = self.folder / f"{name}.properties"
        properties.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        command = self._java(main, str(properties))
        with (self.folder / f"{name}.log").open("wb") as log:
            self._running[name] = subprocess.Popen(command, stdout=log, stderr=log)
        if not wait_for_port(port, self._running[name]):
            raise RuntimeError(f"{name} did not start:\n{self._log(name)[-3000:]}")

    def _run(self, main: str, *arguments: str) -> None:
        subprocess.run(self._java(main, *arguments), check=True, capture_output=True)

    def _java(self, main: str, *arguments: str) -> list[str]:
        properties = (
            "-Dzookeeper.jmx.log4j.disable=true",
            f"-Djdk.net.hosts.file={self.folder / 'hosts'}",
            f"-Djava.util.logging.config.file={self.folder / 'logging'}",
        )
        java = str(program("java"))
        return [java, *self.java_options, *properties, "-cp", class_path(), main, *arguments]

    def _end(self, name: str, how: signal.Signals) -> None:
        process = self._running.pop(name)
        process.send_signal(how)
        process.wait()

    def _log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text(errors="replace")


class SteadyBroker(Broker):
    """For measuring speed: Java's full compiler, short collections and Kafka's own housekeeping."""

    java_options = ("-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20")
    housekeeping: Mapping[str, object] = {}


class SecureBroker(Broker):
    """A broker with two more listeners, both over TLS.

    `sasl_address` takes SCRAM-SHA-256, SCRAM-SHA-512 and PLAIN with `username` and `password`.
    `tls_address` demands the client certificate in `certificates`.
    """

    username = "tagger"
    password = "correct-horse"

    def __init__(self) -> None:
        super().__init__()
        self.sasl_address = f"{LOOPBACK}:{free_port()}"
        self.tls_address = f"{LOOPBACK}:{free_port()}"
        self.certificates = make_certificates(self.folder)
        modules, login = "org.apache.kafka.common.security", "listener.name.sasl_ssl"
        scram = f"{modules}.scram.ScramLoginModule required;"
        plain = f'{modules}.plain.PlainLoginModule required user_{self.username}="{self.password}";'
        self._settings |= {
            "listeners": f"PLAINTEXT://{self.address},SASL_SSL://{self.sasl_address},"
            f"SSL://{self.tls_address}",
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "SCRAM-SHA-256,SCRAM-SHA-512,PLAIN",
            f"{login}.scram-sha-256.sasl.jaas.config": scram,
            f"{login}.scram-sha-512.sasl.jaas.config": scram,
            f"{login}.plain.sasl.jaas.config": plain,
            "ssl.keystore.type": "PKCS12",
            "ssl.keystore.location": self.certificates.key_store,
            "ssl.keystore.password": STORE_PASSWORD,
            "ssl.truststore.type": "PKCS12",
            "ssl.truststore.location": self.certificates.trust_store,
            "ssl.truststore.password": STORE_PASSWORD,
        }

    def _start_zookeeper(self) -> None:
        super()._start_zookeeper()
        secrets = ",".join(f"SCRAM-SHA-{bits}=[password={self.password}]" for bits in (256, 512))
        self._run(
            "kafka.admin.ConfigCommand",
            f"--zookeeper={self._zookeeper_address}",
            "--alter",
            f"--add-config={secrets}",
            "--entity-type=users",
            f"--entity-name={self.username}",
        )


def _interrupt_once(*_: object) -> None:
    """make passes a signal on, and the second would break off the cleaning up."""
    for ending in ENDINGS:
        signal.signal(ending, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    parser = argparse.ArgumentParser(description="Run a throwaway Kafka broker on loopback.")
    parser.add_argument("--port", type=int, default=9092)
    port = parser.parse_args().port
    if is_open(port):
        parser.exit(1, f"{LOOPBACK}:{port} is already in use\n")
    for ending in ENDINGS:
        signal.signal(ending, _interrupt_once)
    with contextlib.suppress(KeyboardInterrupt), Broker(port) as broker:
        print(f"Kafka is at {broker.address}. Ctrl-C stops it and deletes its data.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
