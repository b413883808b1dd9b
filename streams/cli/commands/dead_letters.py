"""latticetag dead-letters"""

import base64
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Annotated

import typer

from latticetag.core.errors import InputError
from latticetag.streams.cli import reading
from latticetag.streams.cli.connecting import App, Broker, run, settings_from
from latticetag.streams.cli.output import json_line, printable, say

if TYPE_CHECKING:
    from latticetag.core.wire.dead_letters import DeadLetter
    from latticetag.streams.kafka.settings import Settings

commands = typer.Typer()

Letters = AsyncIterator[tuple[int, "DeadLetter"]]


@commands.command(rich_help_panel="Kafka")
def dead_letters(
    numbers: Annotated[
        list[int] | None, typer.Argument(metavar="[NUMBER]...", help="Only these, as listed.")
    ] = None,
    reason: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Only invalid, limit, rejected or failed."),
    ] = None,
    replay: Annotated[
        bool, typer.Option("--replay", help="Send their original bytes again.")
    ] = False,
    json: Annotated[
        bool, typer.Option("--json", help="A JSON line each, with key and value in base64.")
    ] = False,
    broker: Broker = None,
    app: App = None,
) -> None:
    """List the records that could not be used, or send them again."""
    from typing import get_args

    from latticetag.core.wire.dead_letters import Reason

    if reason is not None and reason.lower() not in get_args(Reason):
        raise typer.BadParameter(f"--reason: expected one of {', '.join(get_args(Reason))}")
    settings = settings_from(broker, app)
    with reading.BadRecords() as bad:
        letters = _chosen(settings, set(numbers or ()), reason and reason.lower(), bad)
        run(_replay(settings, letters, bad) if replay else _list(letters, json))


async def _chosen(
    settings: "Settings", numbers: set[int], reason: str | None, bad: reading.BadRecords
) -> Letters:
    from latticetag.streams.kafka.dead_letters import read_dead_letters

    unseen = set(numbers)
    async for number, letter in read_dead_letters(settings):
        unseen.discard(number)
        if (not numbers or number in numbers) and reason in (None, letter.reason):
            yield number, letter
    for number in sorted(unseen):
        bad(InputError(f"there is no dead letter {number}"))


async def _list(letters: Letters, as_json: bool) -> None:
    count = 0
    async for number, letter in letters:
        count += 1
        print(_json(number, letter) if as_json else _line(number, letter))
    say(f"{count:,} dead letters")


async def _replay(settings: "Settings", letters: Letters, bad: reading.BadRecords) -> None:
    from latticetag.streams import AsyncPublisher
    from latticetag.streams.kafka.dead_letters import replay

    count = 0
    async with AsyncPublisher(settings) as publisher:
        async for number, letter in letters:
            try:
                await replay(publisher, number, letter)
                count += 1
            except InputError as error:
                bad(error)
    say(f"replayed {count:,} dead letters")


def _line(number: int, letter: "DeadLetter") -> str:
    size = f"{len(letter.value or b''):,}{'+' if letter.truncated else ''} bytes"
    return printable(f"{number}  {letter.source}  {letter.reason}  {size}  {letter.error}")


def _json(number: int, letter: "DeadLetter") -> str:
    fields = letter.to_record()
    for name in ("key", "value"):
        fields[name] = None if fields[name] is None else base64.b64encode(fields[name]).decode()
    return json_line({"number": number, **fields})
