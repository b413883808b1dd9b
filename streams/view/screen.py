"""Draws the board. Users' text only ever goes into `Text`, where it is never markup."""

import re
import time
from collections.abc import Iterator
from itertools import groupby

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.text import Text

from latticetag.streams.view.board import Board, Row
from latticetag.streams.view.text import NO_LABEL, confidence, evidence, fit, label_name, latency

# Black text is readable on each, and neighbours in the list are far apart in hue.
COLOURS = (75, 215, 114, 176, 221, 80, 210, 147, 149, 218, 180, 109, 203, 122, 141, 187)
GAP = "  "
LONGEST_NAME = 24
TALL_ROW = 3
SECONDS_PER_PAGE = 5


class Screen:
    """A Rich renderable that shows as much of each channel as there is room for."""

    def __init__(self, board: Board, title: str) -> None:
        self._board, self._title = board, title
        self._colours: dict[str, str] = {}

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        width = options.max_width - len("^C")  # or its echo would wrap, and shift the board
        for line in self._lines(width, max(console.height - 5, 1)):
            line.truncate(width)
            line.no_wrap = True
            yield line

    def _lines(self, width: int, room: int) -> Iterator[Text]:
        board = self._board
        rows = [
            board.rows[name] for name in sorted(board.rows, key=_natural) if board.rows[name].latest
        ]
        counts = f"channels {len(rows):,}   labels {board.labels:,}   stories {board.stories:,}"
        title = fit(self._title, width - len(counts) - len(GAP))
        yield Text.assemble((title, "bold"), GAP, (counts, "dim"))
        yield Text()
        if not rows:
            yield Text("Waiting for labels…", "dim")
        elif len(rows) <= room:
            yield from self._table(rows, width, tall=TALL_ROW * len(rows) <= room)
        else:
            yield from self._grid(rows, width, room)

    def _table(self, rows: list[Row], width: int, tall: bool) -> Iterator[Text]:
        names, labels = _name_widths(rows)
        spare = width - names - labels - len("sure") - len("latency") - 5 * len(GAP)
        stories = spare if tall else spare // 2
        words = 0 if tall else spare - stories
        heads = [fit("channel", names), fit("on air", labels), "sure", "latency"]
        if not tall:
            heads.append(fit("evidence", words))
        yield Text(GAP.join([*heads, "stories"]), "dim")
        for row in rows:
            now = row.latest
            cells = [
                Text(fit(now["channel"], names), "bold"),
                self._label(row, labels),
                Text(confidence(now).rjust(4)),
                Text(latency(now).rjust(7), "dim"),
                *([] if tall else [Text(fit(evidence(now), words))]),
                self._timeline(row, stories + (len(GAP) if tall else 0)),
            ]
            yield Text(GAP).join(cells)
            if tall:
                yield self._words_heard(row, names + len(GAP), width)
                yield Text()

    def _grid(self, rows: list[Row], width: int, room: int) -> Iterator[Text]:
        """Only names and labels, in several columns, and in pages if those are not enough."""
        names, labels = _name_widths(rows)
        per_page = room * max(width // (names + 1 + labels + len(GAP)), 1)
        pages = -(-len(rows) // per_page)
        page = int(time.monotonic() / SECONDS_PER_PAGE) % pages
        shown = rows[page * per_page : (page + 1) * per_page]
        for line in range(min(room, len(shown))):
            yield Text(GAP).join(
                Text.assemble(fit(row.latest["channel"], names), " ", self._label(row, labels))
                for row in shown[line::room]
            )
        yield Text(f"page {page + 1} of {pages}; --channel NAME shows a channel in full", "dim")

    def _label(self, row: Row, width: int) -> Text:
        label = row.latest["label"]
        style = f"bold {self._colour(label)}" if label else "dim"
        partial = "" if row.latest.get("final", True) else " italic"
        return Text(fit(label_name(row.latest), width), style + partial)

    def _words_heard(self, row: Row, indent: int, width: int) -> Text:
        words = fit(evidence(row.latest), (width - indent) // 2).rstrip()
        label = row.latest["label"]
        line = Text.assemble(" " * indent, (words, self._colour(label) if label else "dim"), GAP)
        return line.append(fit(row.latest["text"], width - line.cell_len), "dim")

    def _timeline(self, row: Row, width: int) -> Text:
        """A block for each story, as long as its segments, with the label written on it."""
        cells = 1 + width // 25
        marks = list(row.timeline)[-(width // cells) :] if width > 0 else []
        line = Text()
        for (label, _), run in groupby(marks, lambda mark: (mark.label, mark.label and mark.story)):
            length = cells * len(list(run))
            if label:
                line.append(f"▏{fit(label, length - 1)}", f"color(16) on {self._colour(label)}")
            else:
                line.append("·" * length, "dim")
        return line

    def _colour(self, label: str) -> str:
        next_free = f"color({COLOURS[len(self._colours) % len(COLOURS)]})"
        return self._colours.setdefault(label, next_free)


def _natural(name: str) -> str:
    """Sorts radio-2 before radio-10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.casefold())


def _name_widths(rows: list[Row]) -> tuple[int, int]:
    """Of the channels and of the labels."""
    names = max(len("channel"), *(cell_len(row.latest["channel"]) for row in rows))
    labels = max(len(NO_LABEL), *(cell_len(label_name(row.latest)) for row in rows))
    return min(names, LONGEST_NAME), min(labels, LONGEST_NAME)
