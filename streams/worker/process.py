"""Running a worker as a process, from its first probe to its last commit."""

import asyncio
import gc

from prometheus_client import PROCESS_COLLECTOR
from prometheus_client.core import Metric

from latticetag.core.model import warm_up
from latticetag.streams.kafka.clients import new_producer
from latticetag.streams.kafka.errors import BrokerError
from latticetag.streams.kafka.outbox import Outbox
from latticetag.streams.kafka.reading import open_reader
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic, prepare_topics
from latticetag.streams.worker.metrics import gauge
from latticetag.streams.worker.worker import Worker

STOP_TIMEOUT = 20.0


class Process:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._worker: Worker | None = None

    async def why_not_ready(self) -> str | None:
        return self._worker.why_not_ready() if self._worker else "starting"

    async def metrics(self) -> list[Metric]:
        ready = gauge("ready", "Whether /readyz says so.", not await self.why_not_ready())
        return [
            ready,
            *PROCESS_COLLECTOR.collect(),
            *(self._worker.collect() if self._worker else ()),
        ]

    async def run(self, stopping: asyncio.Event) -> None:
        working, stopped = asyncio.create_task(self._work()), asyncio.create_task(stopping.wait())
        try:
            await asyncio.wait([working, stopped], return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                working.result()
            elif self._worker:
                await _leave(self._worker)
        finally:
            working.cancel()
            await asyncio.wait([working], timeout=1)

    async def _work(self) -> None:
        settings = self._settings
        counts = await prepare_topics(settings, list(Topic))
        await asyncio.to_thread(warm_up)
        gc.collect()
        gc.freeze()  # so that no later collection walks through Numba and the other libraries
        gc.set_threshold(2000)  # the command line's rare collections would be long pauses here
        # A repeat does no harm, and one rejected batch would leave an idempotent producer useless.
        producer = new_producer(settings, idempotent=False)
        async with open_reader(settings) as reader, producer:
            self._worker = Worker(settings, counts, reader, Outbox(producer))
            await self._worker.run()


async def _leave(worker: Worker) -> None:
    done, _ = await asyncio.wait([asyncio.create_task(worker.leave())], timeout=STOP_TIMEOUT)
    if not done:
        raise BrokerError("stopped without a last commit; another worker will redo some events")
    done.pop().result()
