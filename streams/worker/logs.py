"""A worker's log: on standard error, quiet by default, as text or JSON lines."""

import logging
from datetime import UTC, datetime

from latticetag.streams.cli.output import json_line, printable
from latticetag.streams.kafka.settings import Settings

LIBRARIES = ("aiokafka", "faust", "mode", "aiohttp", "numba")


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{_time(record)} {record.levelname.lower()}: {record.getMessage()}"]
        if record.exc_info:
            lines += self.formatException(record.exc_info).splitlines()
        return "\n".join(map(printable, lines))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": _time(record),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
        }
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        return json_line(fields)


def set_up_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if settings.log_format == "json" else TextFormatter())
    logging.basicConfig(level=settings.log_level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    # The libraries report every retry and rebalance as an error. At their own debug level they
    # would print whole requests, with users' text and logins in them.
    for name in LIBRARIES:
        logging.getLogger(name).setLevel("INFO" if settings.log_level == "debug" else "CRITICAL")


def _time(record: logging.LogRecord) -> str:
    return datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
