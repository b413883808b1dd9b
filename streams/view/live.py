"""Shows records as they arrive: a board in a terminal, and a line for each anywhere else."""

import asyncio
import os
import sys
import time
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable
from contextlib import aclosing

from rich.console import Console
from rich.live import Live

from latticetag.streams.cli.output import json_line
from latticetag.streams.view.board import Board, Record
from latticetag.streams.view.screen import Screen
from latticetag.streams.view.text import plain_line

SECONDS_PER_FRAME = 0.1


def can_draw() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


async def show(records: AsyncGenerator[Record], title: str, *, as_json: bool = False) -> None:
    async with aclosing(records):
        if can_draw() and not as_json:
            await _draw(records, title)
            return
        line = json_line if as_json else plain_line
        async for record in records:
            print(line(record), flush=True)


async def _draw(records: AsyncIterable[Record], title: str) -> None:
    board = Board()
    with Live(Screen(board, title), console=Console(), auto_refresh=False) as live:
        painter = asyncio.create_task(_paint(live))
        try:
            async for record in records:
                board.add(record)
        finally:
            painter.cancel()


async def _paint(live: Live) -> None:
    # In the loop and not Rich's own thread, so that the board never changes while it is drawn.
    while True:
        began = time.monotonic()
        live.refresh()
        # Thousands of channels are slow to draw, and reading must keep most of the time.
        await asyncio.sleep(max(SECONDS_PER_FRAME, 5 * (time.monotonic() - began)))


async def within(seconds: float | None, showing: Awaitable[None]) -> None:
    """Ends the show quietly when the time is up."""
    try:
        async with asyncio.timeout(seconds) as limit:
            await showing
    except TimeoutError:
        if not limit.expired():
            raise
