"""An evaluation as one HTML page that needs no other file and runs no script."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

from latticetag.core.evaluation.scores import ConfidenceBin, reliability
from latticetag.core.evaluation.summary import Evaluation
from latticetag.streams.report.figures import HEADINGS, findings, label_rows

MISTAKES_SHOWN = 25
LABELS_IN_MATRIX = 40
TEXT_SHOWN = 400

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 64rem; margin: 2rem auto;
       padding: 0 1rem }
h2 { font-size: 1.1rem; margin: 2rem 0 .2rem }
p { margin: .2rem 0 } .note { color: #5b6675; margin-bottom: .6rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
td, th { padding: .3rem .7rem; border-bottom: 1px solid #e2e6ec; text-align: left;
         vertical-align: top }
.numbers :is(td, th):not(:first-child) { text-align: right }
.scores tr:last-child { font-weight: 600 }
section { overflow-x: auto } svg text { font-size: 12px; fill: #5b6675; text-anchor: middle }
"""


def evaluation_page(evaluation: Evaluation) -> str:
    record = evaluation.to_record()
    bins = reliability(evaluation.truth, evaluation.labels)
    sections = (
        ("Scores", "In percent.", _table("numbers scores", HEADINGS, label_rows(record))),
        ("Confusions", "A row is a true label, a column the label given.", _matrix(evaluation)),
        ("Calibration", "Larger dots hold more rows. The diagonal is ideal.", _calibration(bins)),
        ("Worst mistakes", "The wrong labels given with most confidence.", _mistakes(evaluation)),
    )
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width">',
            f"<title>latticetag evaluation</title><style>{_STYLE}</style><h1>Evaluation</h1>",
            *(f"<p>{escape(line)}</p>" for line in findings(record)),
            *(
                f'<section><h2>{title}</h2><p class="note">{note}</p>{body}</section>'
                for title, note, body in sections
            ),
            "</html>\n",
        ]
    )


def _cells(tag: str, cells: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)


def _table(style: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = "".join(f"<tr>{_cells('td', row)}</tr>" for row in rows)
    return f'<table class="{style}"><tr>{_cells("th", headings)}</tr>{body}</table>'


def _matrix(evaluation: Evaluation) -> str:
    """With very many labels, only the commonest."""
    sizes, counts = Counter(evaluation.truth), evaluation.confusions()
    rows = sorted(label for label, _ in sizes.most_common(LABELS_IN_MATRIX))
    given = Counter(filter(None, evaluation.answers)).most_common(LABELS_IN_MATRIX)
    columns = [*rows, *sorted({label for label, _ in given} - set(rows)), None]

    def cell(true: str, answer: str | None) -> str:
        count, hue = counts[true, answer], 150 if true == answer else 10
        shade = f"hsl({hue} 60% 50% / {0.7 * (count / sizes[true]) ** 0.5:.2f})"
        return f'<td style="background: {shade}">{count or ""}</td>'

    head = _cells("th", ["", *(label or "(null)" for label in columns)])
    body = (f"<tr>{_cells('th', [t])}{''.join(cell(t, a) for a in columns)}</tr>" for t in rows)
    return f'<table class="numbers"><tr>{head}</tr>{"".join(body)}</table>'


def _calibration(bins: Sequence[ConfidenceBin]) -> str:
    """The plot is the square from 0 to 300, with y running down."""
    marks = ['<path d="M0 300L300 0" stroke="#9aa4b2" stroke-dasharray="4 4"/>']
    for tenth in range(0, 11, 2):
        at, value = 30 * tenth, tenth / 10
        marks.append(f'<path d="M{at} 0V300M0 {at}H300" stroke="#e2e6ec"/>')
        marks.append(f'<text x="{at}" y="318">{value}</text>')
        marks.append(f'<text x="-18" y="{304 - at}">{value}</text>')
    total = sum(each.segments for each in bins)
    for confidence, accuracy, segments in bins:
        place = f'cx="{300 * confidence:.1f}" cy="{300 - 300 * accuracy:.1f}"'
        tip = f"{segments} rows: confidence {confidence:.2f}, right {accuracy:.2f}"
        radius = 3 + 12 * (segments / total) ** 0.5
        marks.append(
            f'<circle {place} r="{radius:.1f}" fill="#2563c9"><title>{tip}</title></circle>'
        )
    marks.append('<text x="150" y="338">confidence</text>')
    marks.append('<text transform="translate(-42 150) rotate(-90)">share right</text>')
    return f'<svg viewBox="-60 -20 380 368" width="380" role="img">{"".join(marks)}</svg>'


def _mistakes(evaluation: Evaluation) -> str:
    rows = [
        (
            label.id,
            true,
            label.label or "",
            f"{label.confidence:.2f}",
            ", ".join(label.evidence),
            label.text[:TEXT_SHOWN],
        )
        for true, label in evaluation.worst_mistakes(MISTAKES_SHOWN)
    ]
    return _table("", ("id", "true", "given", "confidence", "evidence", "heard"), rows)
