"""The rows that both the terminal and the page show."""

from statistics import fmean
from typing import Any

HEADINGS = ("label", "precision", "recall", "F1", "rows")
_MEASURES = ("precision", "recall", "f1")


def label_rows(record: dict[str, Any]) -> list[tuple[str, ...]]:
    labels = record["labels"]
    macro = {name: fmean(score[name] for score in labels.values()) for name in _MEASURES}
    rows = [*labels.items(), ("macro average", macro | {"support": record["rows"]})]
    return [
        (name, *(_percent(score[measure]) for measure in _MEASURES), f"{score['support']:,}")
        for name, score in rows
    ]


def findings(record: dict[str, Any]) -> list[str]:
    lines = [
        "Read {rows:,} rows: {lattices:,} as lattices, {texts:,} as text.".format(**record),
        f"Judged alone: accuracy {_percent(record['accuracy'])}, "
        f"calibration error {record['calibration_error']:.3f}, "
        f"{record['nulls']:,} null labels (counted as wrong).",
    ]
    if found := record["broadcast"]:
        delay = "no" if found["delay"] is None else f"{found['delay']:.2f}"
        lines += [
            f"As a broadcast: macro F1 {_percent(found['live_f1'])} live, "
            f"{_percent(found['settled_f1'])} in settled stories.",
            f"Boundary F1 {_percent(found['boundary_f1'])}, "
            f"or {_percent(found['near_boundary_f1'])} within one segment.",
            f"A change is noticed after {delay} segments; {found['unnoticed']:,} never were. "
            f"The live label changes {found['flicker']:.2f} times for each true change.",
        ]
    return lines


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"
