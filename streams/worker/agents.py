"""The Faust app and its agents. They run alike on Kafka's topics and on in-memory channels."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any

import faust
from faust.tables.manager import TableManager
from faust.types import ChannelT, Message
from mode import ServiceT

from latticetag.streams.kafka.settings import Settings


class NoTables(TableManager):
    """Faust's tables lose input on rebalances. Ours are in `latticetag.streams.cluster`."""

    async def wait_until_tables_registered(self) -> None:
        return


class App(faust.App):
    """Only agents, and what feeds them: no web server, producer, tables or files of Faust's."""

    def __init__(self, settings: Settings, fail: Callable[[BaseException], None]) -> None:
        super().__init__(
            settings.app,
            loop=asyncio.get_running_loop(),
            key_serializer="raw",
            value_serializer="raw",  # an undecodable value would stall the stream
            web_enabled=False,
            TableManager=NoTables,
        )
        self.feeders: list[ServiceT] = []
        self._fail = fail

    def add_agent(
        self, name: str, source: ChannelT[Any], handle: Callable[[Message], None]
    ) -> None:
        async def agent(stream: Any) -> None:
            # Left to itself, Faust would acknowledge an event even if handling it raised.
            async for event in stream.noack().events():
                try:
                    handle(event.message)
                except Exception as error:
                    self._fail(error)
                else:
                    event.ack()

        self.agent(source, name=name)(agent)

    def on_init_dependencies(self) -> Iterable[ServiceT]:
        return [self.agents, *self.feeders]

    async def on_first_start(self) -> None:
        self.flow_control.resume()

    async def on_stop(self) -> None:
        return
