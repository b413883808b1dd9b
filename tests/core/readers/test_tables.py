import csv
import io
import random

import pytest

from benchmarks.recognisers import WRITERS, speech
from latticetag.core.errors import InputError
from latticetag.core.readers.source import Source
from latticetag.core.readers.tables import is_table, read_table
from tests.core.readers.reading import Pipe


def source(data):
    return Source(io.BytesIO(data.encode() if isinstance(data, str) else data), "t")


def rows(data):
    found = read_table(source(data))
    return [
        str(row) if isinstance(row, InputError) else (row.id, row.label, row.text) for row in found
    ]


@pytest.mark.parametrize(
    "table",
    [
        "id\tlabel\ttext\n1\tsport\ta goal, late\n",
        '\ufeff"ID","Label","Text"\r\n"1","sport","a goal, late"\r\n,,\r\n',
        "sep=;\nMy examples;;\n\n Text ; LABEL ;Id;notes\n\na goal, late; sport ;1\n",
        "id, label, text\n# a note\n1, sport, a goal, late\nid, label, text\n",
        "id,label,text,,\r1,sport,a goal, late,,\r",
        "| id | label | text |\n|---|---|---|\n| 1 | sport | a goal, late |\n",
        '{"ID": 1, "label": "sport", "text": "a goal, late", "tags": ["a"]}\n\n',
        '[\n {\n  "id": "1",\n  "label": "sport",\n  "text": "a goal, late"\n }\n]',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table):
    assert is_table(source(table))
    assert rows(table) == [("1", "sport", "a goal, late")]


def test_stray_quotes_in_an_unquoted_table_are_text():
    texts = ['"Late" goal', '"Never closed', "plain", 'a 12"', '"a" and "b"']
    table = "id\tlabel\ttext\n" + "".join(f"{n}\tx\t{text}\n" for n, text in enumerate(texts))
    assert [text for _, _, text in rows(table)] == texts


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_whatever_a_spreadsheet_writes_comes_back(separator, quoting):
    chance = random.Random(3)
    texts = ["".join(chance.choices('ab ,;"\n', k=chance.randint(0, 9))) for _ in range(600)]
    expected = [(f"{n}{texts[n - 1]}".strip(), "x", text.strip()) for n, text in enumerate(texts)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(
        [("id", "label", "text"), *expected]
    )
    assert rows(file.getvalue()) == expected


def test_a_bad_row_costs_only_itself():
    assert rows(b"text,label\na, b,x\ncaf\xe9,x\nrain,y\n") == [
        "t:2: 3 cells under 2 columns: put a cell that holds ',' in double quotes",
        "t:3: the text is not UTF-8: save it so, or run `iconv -f ENCODING -t UTF-8`",
        ("", "y", "rain"),
    ]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("sport\ta late goal\n", "expected a header row"),
        ("label,text,Text\n", "names `text` twice"),
        ("label,text\n".encode("utf-16"), "iconv -f UTF-16"),
        (b"PK\x03\x04\x14\0[Content_Types].xml", "save it as CSV"),
    ],
)
def test_a_refusal_names_its_cause(table, cause):
    (message,) = rows(table)
    assert cause in message


def test_recognisers_output_and_prose_are_not_tables():
    others = [writer(speech(3)) for writer in WRITERS.values()]
    others += ['{"id": "7", "result": [], "text": "rain"}', '{"text": "rain"}']
    others += ["She sent a message, text, and then went home\n"]
    assert not [data for data in others if is_table(source(data))]


def test_a_row_on_a_pipe_does_not_wait_for_the_next():
    pipe = Pipe([b"id,text\n", b'1,"a, b"\n'], stays_open=True)
    assert next(read_table(Source(pipe, "t"))).text == "a, b"


def test_damage_gives_only_rows_and_errors():
    chance = random.Random(4)
    parts = ['"', '""', ",", "\t", "\n", "\r", "id", "label", "text", "a", " ", "{", "}", ":", "\0"]
    kinds = set()
    for _ in range(1500):
        opening = chance.choice(["", "id,label,text\n", "text\tid\n", '{"label":'])
        table = opening + "".join(chance.choices(parts, k=20))
        kinds |= {(is_table(source(table)), type(row)) for row in rows(table)}
    assert len(kinds) >= 3
