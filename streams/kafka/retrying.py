"""Riding out a broker that has gone away."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from aiokafka.errors import KafkaError

from latticetag.streams.kafka.errors import BrokerError

Result = TypeVar("Result")

log = logging.getLogger(__name__)


async def persist(doing: str, attempt: Callable[[], Awaitable[Result]]) -> Result:
    """Try until Kafka lets it succeed."""
    pause = 0.25
    while True:
        try:
            return await attempt()
        except (KafkaError, BrokerError) as error:
            log.warning("%s failed and will be tried again: %s", doing, error)
        finally:
            _heed_cancellation()
        await asyncio.sleep(pause)
        pause = min(2 * pause, 4)


def _heed_cancellation() -> None:
    """An aiokafka client that is being stopped swallows its caller's cancellation."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
