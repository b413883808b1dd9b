"""A report in the terminal: a line per slot."""

from collections.abc import Iterator
from functools import cache

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from latticetag.streams.cli.output import printable
from latticetag.streams.inspection.reports import Report

BAR = 10
RIVALS = 5
FAINTEST = 0.01


def show(report: Report) -> None:
    _console().print(Text("\n").join([*_network(report), *_model(report), Text()]))


@cache
def _console() -> Console:
    return Console(soft_wrap=True)


def _network(report: Report) -> Iterator[Text]:
    is_timed = any(end > start for start, end in report["times"])
    span = f"  {report['start']:.2f} to {report['end']:.2f} s" if report["end"] else ""
    yield Text.assemble((printable(report["id"]), "bold"), (span, "dim"))
    yield Text(printable(report["text"]) or "(no words)")
    rows = [
        (start, [(printable(word), posterior) for word, posterior in slot.items()][:RIVALS])
        for (start, _), slot in zip(report["times"], report["slots"], strict=True)
    ]
    width = min(max((cell_len(entries[0][0]) for _, entries in rows), default=0), 24)
    for start, ((word, posterior), *rivals) in rows:
        if posterior >= FAINTEST:
            yield Text.assemble(
                (f"{start:8.2f}" if is_timed else "", "dim"),
                (f"  {'█' * round(BAR * posterior):<{BAR}} ", "cyan"),
                (word + " " * (width - cell_len(word)), "bold" if posterior >= 0.5 else ""),
                f" {posterior:.2f}",
                *((f"  {rival} {p:.2f}", "dim") for rival, p in rivals if p >= FAINTEST),
            )


def _model(report: Report) -> Iterator[Text]:
    if "label" not in report:
        return
    label = printable(report["label"] or "(none of these)")
    yield Text.assemble(("label    ", "dim"), (label, "bold"), f" {report['confidence']:.2f}")
    words = [f"{word} {weight:.2f}" for word, weight in report["words"].items()]
    yield Text.assemble(("words    ", "dim"), printable("  ".join(words)))
    for near in report["neighbours"]:
        line = f"{near['similarity']:.2f}  {near['label']}  {near['id']}  {near['text'][:60]}"
        yield Text.assemble(("near     ", "dim"), printable(line))
