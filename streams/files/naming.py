"""An id for every row, so that no row silently replaces a different one."""

import hashlib
import unicodedata
import warnings
from collections import Counter
from pathlib import Path

from latticetag.core.readers import InputWarning
from latticetag.core.readers.records import part_id
from latticetag.core.readers.source import key_of
from latticetag.core.readers.tables import TableRow


def lattice_path(row: TableRow) -> Path:
    return Path(row.table).parent / row.lattice.replace("\\", "/")


class Namer:
    """Names the rows of one command's tables, in their order."""

    def __init__(self, lasting: bool) -> None:
        self._lasting = lasting  # an example's id must also differ from those taught at other times
        self._made: Counter[str] = Counter()
        self._contents: dict[str, int] = {}
        self._labels: dict[str, str] = {}

    def name(self, row: TableRow) -> TableRow:
        """Labels that differ only in case, width or a full stop are one, spelt as at first."""
        label = row.label and self._labels.setdefault(_plain(row.label), row.label)
        row_id = self._given(row) if row.id else self._made_up(row)
        return (
            row if (row_id, label) == (row.id, row.label) else row._replace(id=row_id, label=label)
        )

    def _given(self, row: TableRow) -> str:
        content = hash((row.lattice and lattice_path(row), row.text))
        if self._contents.setdefault(row.id, content) == content:
            return row.id
        other = f"{row.id}-{_fingerprint(row)}"
        message = f"{row.place}: an earlier row has the id {row.id!r}, so this one is {other!r}"
        warnings.warn(message, InputWarning, stacklevel=2)
        return other

    def _made_up(self, row: TableRow) -> str:
        if not row.lattice:
            key = f"text-{_fingerprint(row)}"
        else:
            key = key_of(str(lattice_path(row))) + (
                f"-{_fingerprint(row)}" if self._lasting else ""
            )
        self._made[key] += 1
        return part_id(key, self._made[key])


def _plain(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".。")


def _fingerprint(row: TableRow) -> str:
    """Of the content alone, so that teaching it again with another label replaces it."""
    if row.lattice:
        try:
            with lattice_path(row).open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
        except (OSError, ValueError):
            pass  # reported when the row is read
    return hashlib.sha256(" ".join((row.text or "").split()).encode()).hexdigest()[:16]
