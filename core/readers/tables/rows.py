"""A table's rows, from separated values or JSON Lines."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from latticetag.core.errors import InputError
from latticetag.core.readers.documents import documents
from latticetag.core.readers.formats import json, whisper_tsv
from latticetag.core.readers.source import Source, check_utf8
from latticetag.core.readers.tables import cells

COLUMNS = ("id", "label", "text", "lattice", "onebest", "story")
SEPARATORS = "\t,;|，"
TITLE_LINES = 30

_JSON_TOKEN = re.compile(r'"((?:[^"\\]++|\\.)*+)"?\s*(:?)|([{}\[\]])')
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTENT_COLUMN = re.compile(r"\b(id|text|lattice)\b", re.IGNORECASE)
_RECOGNISERS_KEYS = {"result", "results", "words", "segments", "tokens", "avg_logprob"}
_RECOGNISERS_KEYS |= {"alternatives", "partial", "nbest", "displaytext", "recognitionstatus"}
_RULE = re.compile(r"[-=:`\s]*")


class TableRow(NamedTuple):
    """`label` and `text` are None if the table has no such column."""

    table: str
    line: int
    id: str = ""
    label: str | None = None
    text: str | None = None
    lattice: str = ""
    onebest: str = ""
    story: str = ""

    @property
    def place(self) -> str:
        return f"{self.table}:{self.line}"


def is_table(source: Source) -> bool:
    """As opposed to a recogniser's output or plain text."""
    if json.recognises(source.head):
        return _opens_with_row(source.head.decode(errors="replace"))
    lines = source.head.decode(errors="replace").strip().split("\n", TITLE_LINES)[:TITLE_LINES]
    has_header = source.head.startswith(_WORKBOOKS) or any(
        _header(line, number == 0) for number, line in enumerate(lines)
    )
    return has_header and not whisper_tsv.recognises(source.head)


def _opens_with_row(head: str) -> bool:
    """A row has a label, a lattice, or an id and no recogniser's keys. It may outrun the head."""
    keys, depth = set(), 0
    for token in _JSON_TOKEN.finditer(head, head.find("{")):
        string, colon, bracket = token.groups()
        depth += (bracket in ("{", "[")) - (bracket in ("}", "]"))
        if not depth:
            break
        if colon and depth == 1:
            keys.add(string.lower())
    return bool(keys & {"label", "lattice"} or ("id" in keys and not keys & _RECOGNISERS_KEYS))


def read_table(source: Source) -> Iterator[TableRow | InputError]:
    """A bad row is yielded as an error, and a fault that ends the table comes last."""
    try:
        if source.head.startswith(_WORKBOOKS):
            raise InputError("this is a spreadsheet's own format: save it as CSV (UTF-8)")
        source.check_head_is_utf8()
        for line, row in documents(source) if json.recognises(source.head) else _separated(source):
            try:
                yield TableRow(source.name, line, **_cells(row))
            except InputError as error:
                yield error.within(f"{source.name}:{line}")
    except InputError as error:
        yield error.within(source.name)


def _cells(row: Any) -> dict[str, str]:
    if isinstance(row, InputError):
        raise row
    if type(row) is not dict:
        raise InputError(f"expected an object, got {type(row).__name__}")
    found = {}
    for name, value in row.items():
        if name in COLUMNS:
            if isinstance(value, (list, dict)):
                raise InputError(f"{name}: expected a string, got {type(value).__name__}")
            found[name] = check_utf8("" if value is None else str(value)).strip()
    if label := found.get("label"):
        found["label"] = unicodedata.normalize("NFC", " ".join(label.split()))
    return found


def _separated(source: Source) -> Iterator[tuple[int, Mapping[str, str] | InputError]]:
    blocks = (block.decode(errors="surrogateescape") for block in source.blocks())
    lines = enumerate((line for block in blocks for line in block.split("\n")[:-1]), 1)
    title = islice((line for _, line in lines if line.strip()), TITLE_LINES)
    if not (header := next(filter(None, (_header(line, True) for line in title)), None)):
        raise InputError("expected a header row that names `label`, and `text`, `lattice` or `id`")
    separator, names = header
    if repeated := [name for name in COLUMNS if names.count(name) > 1]:
        raise InputError(f"the header names `{repeated[0]}` twice")
    for line, values in cells.rows(lines, separator, len(names)):
        is_comment = values[0].startswith("# ") and len(values) < len(names)
        is_header = names[-1] in values[-1].casefold() and _names(values) == names
        if not (is_comment or is_header or all(map(_RULE.fullmatch, values))):
            yield line, _by_name(names, values, separator)


def _by_name(names: list[str], values: list[str], separator: str) -> dict[str, str] | InputError:
    if "".join(values[len(names) :]).strip():
        if names[-1] != "text":
            return InputError(
                f"{len(values)} cells under {len(names)} columns: "
                f"put a cell that holds {separator!r} in double quotes"
            )
        values[len(names) - 1 :] = [separator.join(values[len(names) - 1 :]).rstrip(separator)]
    return dict.fromkeys(names, "") | dict(zip(names, values, strict=False))


def _header(line: str, may_be_lone: bool) -> tuple[str, list[str]] | None:
    """The separator and the columns' names, if this line names two of ours, or one in short."""
    if not _CONTENT_COLUMN.search(line):
        return None
    choices = [(separator, _names(cells.split(line, separator))) for separator in SEPARATORS]
    separator, names = max(choices, key=lambda choice: len(set(choice[1]) & set(COLUMNS)))
    known = set(names) & set(COLUMNS)
    is_terse = may_be_lone and all(len(name.split()) <= 2 for name in names)
    is_header = known & {"id", "text", "lattice"} and (len(known) > 1 or is_terse)
    return (separator, names) if is_header else None


def _names(values: list[str]) -> list[str]:
    names = [value.replace("\ufeff", "").strip().strip("#:'* ").casefold() for value in values]
    while len(names) > 1 and not names[-1]:
        names.pop()
    return names
