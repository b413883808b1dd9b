"""Starting a worker, or several, and stopping on a signal."""

import asyncio
import logging
import os
import signal
import socket
import sys
from typing import NoReturn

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
) -> NoReturn:
    set_up_logging(settings)
    sys.setswitchinterval(SWITCH_INTERVAL)
    status = 0
    try:
        uvloop.new_event_loop().run_until_complete(_serve(settings, listener, processes, is_child))
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        expected = isinstance(error, LatticetagError | KafkaError)
        log.error("%s", error, exc_info=None if expected else error)
        status = 1
    logging.shutdown()
    os._exit(
        status
    )  # all is in Kafka, and a client whose broker is away would never finish closing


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
