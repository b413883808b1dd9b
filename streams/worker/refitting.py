"""Deciding when the leading worker has a new snapshot fitted."""

import asyncio
import logging
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from latticetag.streams.cluster.replica import Replica
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic
from latticetag.streams.worker.lookout import Lookout
from latticetag.streams.worker.metrics import Metrics

log = logging.getLogger(__name__)

MOVED_TRAFFIC = 1000  # events
LONGEST_DELAY = 120.0  # for which a steady trickle of lessons can put off a refit
REST = 3  # times as long as a refit took, so that large models take a quarter of a core at most
REST_AFTER_FAILURE = 60.0
NICENESS = 10


class Refitting:
    def __init__(
        self, settings: Settings, replica: Replica, lookout: Lookout, metrics: Metrics
    ) -> None:
        self._settings = settings
        self._replica = replica
        self._lookout = lookout
        self._metrics = metrics

    async def run(self, leads: Callable[[], bool]) -> None:
        while True:
            await self._until_due(leads)
            began = time.monotonic()
            done = await self._refit()
            self._metrics.refits["done" if done else "failed"] += 1
            await asyncio.sleep(REST * (time.monotonic() - began) if done else REST_AFTER_FAILURE)

    async def _until_due(self, leads: Callable[[], bool]) -> None:
        snapshot, seen_at, traffic, fitted_at = None, 0.0, 0, time.monotonic()
        while True:
            await asyncio.sleep(0.25)
            knowledge, now = self._replica.knowledge, time.monotonic()
            events = self._lookout.end(Topic.LATTICES)
            if knowledge.snapshot is not snapshot:
                snapshot, seen_at, traffic = knowledge.snapshot, now, events
            if knowledge.model.changes_since_fit:
                settled = now - knowledge.changed_at > self._settings.refit_after
                due = settled or now - fitted_at > max(LONGEST_DELAY, self._settings.refit_after)
            else:
                fitted_at = now
                moved = events - traffic >= MOVED_TRAFFIC
                due = moved and now - seen_at > self._settings.refit_interval
            loading = self._replica.snapshots_position < self._lookout.end(Topic.SNAPSHOTS)
            if due and leads() and len(knowledge.model) and not loading:
                return

    async def _refit(self) -> bool:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "latticetag.streams.cluster.refit"),
            env=os.environ | self._settings.environment(),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.PIPE,
        )
        try:
            with suppress(ProcessLookupError):
                os.setpriority(os.PRIO_PROCESS, process.pid, min(19, os.nice(0) + NICENESS))
            _, complaint = await process.communicate()
        finally:
            if process.returncode is None:
                process.kill()
        if process.returncode:
            why = complaint.decode(errors="replace")[-2000:].strip() or process.returncode
            log.error("a refit failed, so lessons act without a new snapshot: %s", why)
        return not process.returncode
