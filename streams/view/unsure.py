"""Collects doubtful segments as an examples table, for a person to fill in and teach."""

import csv
import json
from pathlib import Path

from latticetag.core.errors import InputError
from latticetag.streams.cli.output import json_line
from latticetag.streams.view.board import Record, is_final_label
from latticetag.streams.view.spreadsheet import inert

COLUMNS = ("id", "label", "guess", "confidence", "aired_at", "text")


class UnsureTable:
    """TSV, or CSV or JSON Lines by the file's extension.

    Rows are only ever added, and none twice, so labels that were already filled in are safe.
    """

    def __init__(self, path: Path, below: float) -> None:
        self.added = 0
        self._path, self._below = path, below
        suffix = path.suffix.lower()
        self._is_json = suffix in (".jsonl", ".ndjson", ".json")
        self._separator = "," if suffix == ".csv" else "\t"
        self._encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"  # Excel needs the mark
        path.touch()
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        self._ids = self._read_ids([line for line in text.splitlines() if line.strip()])
        if text and not text.endswith("\n"):
            with path.open("a") as file:
                file.write("\n")
        if not (text.strip() or self._is_json):
            self._append(dict(zip(COLUMNS, COLUMNS, strict=True)))

    def consider(self, record: Record) -> None:
        if not (is_final_label(record) and self._is_doubtful(record)):
            return
        scores = record["scores"]
        row = {
            "id": f"{record['channel']}/{record['id']}",
            "label": "",
            "guess": record["label"] or max(scores, key=scores.get, default=""),
            "confidence": round(record["confidence"], 2),
            "aired_at": record.get("aired_at"),
            "text": record["text"],
        }
        if not self._is_json:
            row = {column: inert(cell) for column, cell in row.items()}
        if row["id"] not in self._ids:
            self._ids.add(row["id"])
            self._append(row)
            self.added += 1

    def _is_doubtful(self, record: Record) -> bool:
        if record["label"] is None:
            return record.get("reason") == "unfamiliar"
        return bool(record["text"]) and record["confidence"] < self._below

    def _append(self, row: Record) -> None:
        # Opened for each row, as an editor may have replaced the file since the last.
        with self._path.open("a", encoding=self._encoding, newline="") as file:
            if self._is_json:
                print(json_line(row), file=file)
            else:
                csv.writer(file, delimiter=self._separator, lineterminator="\n").writerow(
                    row.values()
                )

    def _read_ids(self, lines: list[str]) -> set[object]:
        try:
            if self._is_json:
                return {json.loads(line)["id"] for line in lines}
            rows = list(csv.reader(lines, delimiter=self._separator))
            if not rows or tuple(rows[0]) == COLUMNS:
                return {row[0] for row in rows[1:]}
        except (ValueError, TypeError, KeyError, csv.Error):
            pass
        raise InputError(
            f"{self._path}: its columns are not those of --unsure ({', '.join(COLUMNS)}),"
            " so rows cannot be added: name a new file"
        )
