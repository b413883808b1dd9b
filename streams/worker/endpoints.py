"""/metrics, /healthz and /readyz."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Protocol

from aiohttp import web
from prometheus_client import generate_latest
from prometheus_client.core import Metric

from latticetag.streams.kafka.errors import SettingsError

METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Service(Protocol):
    async def run(self, stopping: asyncio.Event) -> None: ...

    async def why_not_ready(self) -> str | None: ...

    async def metrics(self) -> list[Metric]: ...


def listen(address: str) -> socket.socket:
    """HOST:PORT, or a port alone for loopback."""
    host, _, port = address.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise SettingsError(f"--http: expected HOST:PORT, got {address!r}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]") or "127.0.0.1", int(port)), family=family)
    except OSError as error:
        raise SettingsError(f"--http: cannot listen on {address}: {error.strerror}") from None


@asynccontextmanager
async def serving(listener: socket.socket | None, service: Service) -> AsyncIterator[None]:
    """They answer from the agents' own loop, so a worker that is stuck fails its liveness probe."""

    async def metrics(request: web.Request) -> web.Response:
        body = generate_latest(_Collected(await service.metrics()))
        return web.Response(body=body, headers={"Content-Type": METRICS_TYPE})

    async def healthz(request: web.Request) -> web.Response:
        return web.Response(text="alive\n")

    async def readyz(request: web.Request) -> web.Response:
        problem = await service.why_not_ready()
        return web.Response(status=503 if problem else 200, text=f"{problem or 'ready'}\n")

    app = web.Application()
    app.add_routes(web.get(f"/{route.__name__}", route) for route in (metrics, healthz, readyz))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        if listener is not None:
            await web.SockSite(runner, listener).start()
        yield
    finally:
        await runner.cleanup()


@dataclass(frozen=True, slots=True)
class _Collected:
    families: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families
