"""Records as plain text. Widths are counted in terminal cells, so that Chinese lines up."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from latticetag.core.speech import Seconds
from latticetag.streams.cli.output import printable
from latticetag.streams.view.board import Record, is_story

NO_LABEL = "none of these"


def fit(text: str, width: int) -> str:
    """Exactly `width` cells of text that cannot drive a terminal."""
    text = printable(text[: 4 * width])
    if cell_len(text) > width > 0:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, max(width, 0))


def pad(text: str, width: int) -> str:
    """Like `fit`, but longer text is kept whole."""
    text = printable(text)
    return text + " " * (width - cell_len(text))


def columns(rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """The rows as lines, each column as wide as its widest cell."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(map(pad, row, widths)).rstrip()


def clock(seconds: Seconds) -> str:
    minutes, second = divmod(round(max(seconds, 0)), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def label_name(record: Record) -> str:
    return record["label"] or NO_LABEL


def confidence(record: Record) -> str:
    """Empty for "none of these", whose confidence is that of the label it turned down."""
    return f"{record['confidence']:.0%}" if record["label"] else ""


def evidence(record: Record) -> str:
    return ", ".join(record["evidence"]) if record["label"] else f"({record.get('reason')})"


def latency(record: Record) -> str:
    milliseconds = record.get("latency_ms")
    if milliseconds is None:
        return ""
    return f"{milliseconds:.0f} ms" if milliseconds < 10_000 else f"{milliseconds / 1000:.0f} s"


def plain_line(record: Record) -> str:
    if is_story(record):
        name = f"story of {len(record['segments'])} segments, to {clock(record['end'])}"
    else:
        name = record["id"] + ("" if record.get("final", True) else " (partial)")
    cells = (
        pad(record["channel"], 14),
        clock(record["start"]).rjust(7),
        pad(label_name(record), 14),
        confidence(record).rjust(4),
        latency(record).rjust(7),
        pad(name, 18),
        printable(evidence(record)),
    )
    return "  ".join(cells).rstrip()
