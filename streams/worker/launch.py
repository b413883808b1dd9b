"""Starting a worker, or several, and stopping on a signal."""

import asyncio
import logging
import signal
import socket
import sys

import uvloop
from aiokafka.errors import KafkaError

from latticetag.core.errors import LatticetagError
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.worker.children import Children
from latticetag.streams.worker.endpoints import Service, serving
from latticetag.streams.worker.logs import set_up_logging

log = logging.getLogger(__name__)

SWITCH_INTERVAL = 0.0002  # the longest that a thread loading a model keeps the agents waiting


def launch(
    settings: Settings, listener: socket.socket | None, processes: int = 1, is_child: bool = False
) -> int:
    """Returns the exit status."""
    set_up_logging(settings)
    sys.setswitchinterval(SWITCH_INTERVAL)
    try:
        uvloop.run(_serve(settings, listener, processes, is_child))
    except Exception as error:
        log.error("%s", error, exc_info=not isinstance(error, LatticetagError | KafkaError))
        return 1
    return 0


async def _serve(
    settings: Settings, listener: socket.socket | None, processes: int, is_child: bool
) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()

    def parent_left() -> None:
        loop.remove_reader(sys.stdin)
        stopping.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stopping.set)
    if is_child:
        loop.add_reader(sys.stdin, parent_left)
    service = Children(settings, processes) if processes > 1 else _one_process(settings)
    async with serving(listener, service):
        await service.run(stopping)


def _one_process(settings: Settings) -> Service:
    from latticetag.streams.worker.process import Process  # a mere parent needs no Numba or Faust

    return Process(settings)
