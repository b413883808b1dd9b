"""Reports as a picture: a chain of nodes, with an arc for each word that competes in a slot."""

import warnings
from pathlib import Path

import numpy as np

from latticetag.core.errors import InputError, LatticetagError
from latticetag.core.readers import InputWarning
from latticetag.streams.cli.output import printable
from latticetag.streams.inspection.reports import Report

try:
    from matplotlib import font_manager, rc_context
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ImportError:
    raise LatticetagError("--plot needs Matplotlib: install latticetag[plots]") from None

KINDS = (".png", ".svg", ".pdf")
MOST_ROWS = 12
SLOTS_A_ROW = 10
HEIGHTS = (0.0, 0.36, -0.36, 0.72)  # of the arcs, likeliest first
FAINTEST = 0.02
CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC"),
    *("PingFang SC", "Hiragino Sans GB", "Microsoft YaHei", "WenQuanYi Zen Hei"),
)
LEADER, RIVAL, FAINT = "#1f6fb2", "#d9822b", "#666666"

Column = tuple[dict[str, float], float | None]  # a slot, and its start if it is known


class Drawing:
    """Collects as many networks as fit on a page."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in KINDS:
            raise InputError(f"--plot {path}: expected a name that ends in {', '.join(KINDS)}")
        self._path = path
        self._rows: list[tuple[str, list[Column]]] = []
        self._drawn = self._seen = 0

    def add(self, report: Report) -> None:
        self._seen += 1
        is_timed = any(end > start for start, end in report["times"])
        columns = [
            (slot, start if is_timed else None)
            for slot, (start, _) in zip(report["slots"], report["times"], strict=True)
            if max(slot.values()) >= FAINTEST
        ]
        starts = range(0, max(len(columns), 1), SLOTS_A_ROW)
        fits = self._drawn == self._seen - 1 and len(self._rows) + len(starts) <= MOST_ROWS
        if fits or not self._rows:
            self._drawn += 1
            title = "  ·  ".join(filter(None, [report["id"], report.get("label")]))
            title += "  (its start)" if len(starts) > MOST_ROWS else ""
            for at in starts[:MOST_ROWS]:
                self._rows.append(("" if at else printable(title), columns[at : at + SLOTS_A_ROW]))

    def save(self) -> str:
        """Returns a line that says what was drawn."""
        if not self._rows:
            raise InputError("--plot: there is no network to draw")
        installed = set(font_manager.get_font_names())
        fonts = ["DejaVu Sans", *(font for font in CHINESE_FONTS if font in installed)]
        with (
            rc_context({"font.family": fonts, "text.parse_math": False}),
            warnings.catch_warnings(record=True) as caught,
        ):
            figure = Figure(figsize=(13, 1.9 * len(self._rows)), layout="constrained")
            for number, (title, columns) in enumerate(self._rows, 1):
                _draw_row(figure.add_subplot(len(self._rows), 1, number), title, columns)
            figure.savefig(self._path, dpi=120)
        if any("Glyph" in str(warning.message) for warning in caught):
            message = "no font has all the characters in the plot: install Noto Sans CJK"
            warnings.warn(message, InputWarning, stacklevel=2)
        return f"{self._path}: drew {self._drawn} of {self._seen} networks"


def _draw_row(axes: Axes, title: str, columns: list[Column]) -> None:
    axes.set(xlim=(-0.15, SLOTS_A_ROW + 0.15), ylim=(-0.62, 1.0))
    axes.set_axis_off()
    axes.set_title(title, loc="left", fontsize=11)
    along = np.linspace(0, 1, 60)
    bow = 1 - (2 * along - 1) ** 8  # flat on top, to carry a word
    for place, (slot, start) in enumerate(columns):
        entries = [entry for entry in slot.items() if entry[1] >= FAINTEST]
        for height, (word, posterior) in zip(HEIGHTS, entries, strict=False):
            colour = RIVAL if height else LEADER
            axes.plot(place + along, height * bow, color=colour, linewidth=0.4 + 4 * posterior)
            caption = f"{printable(word)[:18]} {posterior:.2f}"
            size = min(9.5, 125 / len(caption.encode("gb18030")))  # Chinese is twice as wide
            axes.text(place + 0.5, height + 0.06, caption, ha="center", va="bottom", size=size)
        if start is not None:
            axes.text(place, -0.6, f"{start:.2f} s", ha="center", size=7, color=FAINT)
    nodes = np.arange(len(columns) + 1)
    axes.plot(nodes, nodes * 0, "o", color="white", markeredgecolor=FAINT, markersize=8)
