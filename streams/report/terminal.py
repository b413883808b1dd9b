"""An evaluation as a table."""

from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from latticetag.streams.cli.output import printable
from latticetag.streams.report.figures import HEADINGS, findings, label_rows


def print_evaluation(record: dict[str, Any]) -> None:
    numbers = (Column(heading, justify="right") for heading in HEADINGS[1:])
    table = Table(Column(HEADINGS[0], overflow="fold"), *numbers, box=None, pad_edge=False)
    for row in label_rows(record):
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)
    print("", *findings(record), sep="\n")
