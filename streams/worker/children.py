"""Several workers on one machine, behind one set of endpoints."""

import asyncio
import os
import socket
import sys
from dataclasses import dataclass

import aiohttp
from prometheus_client.core import Metric
from prometheus_client.parser import text_string_to_metric_families

from latticetag.core.errors import LatticetagError
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic, prepare_topics

PROBE_TIMEOUT = aiohttp.ClientTimeout(total=3)


@dataclass(frozen=True, slots=True)
class Child:
    process: asyncio.subprocess.Process
    port: int

    @classmethod
    async def start(cls, settings: Settings) -> "Child":
        with socket.create_server(("127.0.0.1", 0)) as listener:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "latticetag.streams.worker", str(listener.fileno())),
                env=os.environ | settings.environment(),
                pass_fds=[listener.fileno()],
                stdin=asyncio.subprocess.PIPE,
            )
            return cls(process, listener.getsockname()[1])

    async def get(self, path: str) -> tuple[bool, str]:
        try:
            url = f"http://127.0.0.1:{self.port}{path}"
            async with aiohttp.request("GET", url, timeout=PROBE_TIMEOUT) as response:
                return response.ok, await response.text()
        except (aiohttp.ClientError, TimeoutError):
            return False, "not answering"

    def stop(self) -> None:
        """It stops when its input closes, and so also if we are killed."""
        if self.process.stdin:
            self.process.stdin.close()


class Children:
    """If one ends, all do, and whatever restarts a single worker restarts them."""

    def __init__(self, settings: Settings, count: int) -> None:
        self._settings = settings
        self._count = count
        self._children: list[Child] = []

    async def why_not_ready(self) -> str | None:
        if len(self._children) < self._count:
            return "starting"
        answers = await asyncio.gather(*(child.get("/readyz") for child in self._children))
        problems = [
            f"process {n}: {text.strip()}" for n, (ok, text) in enumerate(answers) if not ok
        ]
        return "; ".join(problems) or None

    async def metrics(self) -> list[Metric]:
        merged: dict[str, Metric] = {}
        answers = await asyncio.gather(*(child.get("/metrics") for child in self._children))
        for number, (ok, text) in enumerate(answers):
            for family in text_string_to_metric_families(text if ok else ""):
                blank = Metric(family.name, family.documentation, family.type)
                merged.setdefault(family.name, blank).samples.extend(
                    sample._replace(labels=sample.labels | {"process": str(number)})
                    for sample in family.samples
                )
        return list(merged.values())

    async def run(self, stopping: asyncio.Event) -> None:
        await prepare_topics(self._settings, list(Topic))  # so that a mistake is reported once
        for _ in range(self._count):
            self._children.append(await Child.start(self._settings))
        exits = [asyncio.create_task(child.process.wait()) for child in self._children]
        await asyncio.wait(
            [*exits, asyncio.create_task(stopping.wait())], return_when="FIRST_COMPLETED"
        )
        for child in self._children:
            child.stop()
        if failures := [status for status in await asyncio.gather(*exits) if status]:
            raise LatticetagError(f"a worker process ended with status {failures[0]}")
