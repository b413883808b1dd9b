"""The options that every Kafka command shares, and how such a command runs."""

from collections.abc import Coroutine
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from latticetag.streams.kafka.settings import Settings

Result = TypeVar("Result")

Broker = Annotated[
    str | None,
    typer.Option(
        "--broker",
        metavar="HOST:PORT",
        envvar="LATTICETAG_BROKER",
        show_default="127.0.0.1:9092",
        help="A Kafka broker, or several with commas between.",
    ),
]
App = Annotated[
    str | None,
    typer.Option(
        "--app",
        metavar="NAME",
        envvar="LATTICETAG_APP",
        show_default="latticetag",
        help="The prefix of the topics, and the workers' group.",
    ),
]


def settings_from(broker: str | None, app: str | None, **others: object) -> "Settings":
    """The environment's settings, overridden by the options that were given."""
    from latticetag.streams.kafka.settings import Settings

    return Settings.load(broker=broker, app=app, **others)


def run(work: Coroutine[Any, Any, Result]) -> Result:
    """Run a command's coroutine, so that a failure of Kafka's ends as a one-line error."""
    import asyncio

    from aiokafka.errors import KafkaError

    from latticetag.streams.kafka.errors import BrokerError

    try:
        return asyncio.run(work)
    except KafkaError as error:
        raise BrokerError(f"Kafka failed: {error}") from error
