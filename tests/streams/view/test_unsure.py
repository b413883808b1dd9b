import csv

import pytest

from latticetag.core.errors import InputError
from latticetag.streams.files import read_examples
from latticetag.streams.view.unsure import UnsureTable
from tests.streams.view.records import label


def collect(path, *records):
    table = UnsureTable(path, below=0.7)
    for record in records:
        table.consider(record)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="," if path.suffix == ".csv" else "\t"))


def test_only_final_segments_with_doubtful_words_are_collected(tmp_path):
    collect(
        tmp_path / "unsure.tsv",
        label("sure"),
        label("low", confidence=0.5),
        label("partial", confidence=0.5, final=False),
        label("new", label=None, reason="unfamiliar"),
        label("quiet", label=None, reason="silence", confidence=0, scores={}, text=""),
    )
    rows = [(row["id"], row["label"], row["guess"]) for row in rows_of(tmp_path / "unsure.tsv")]
    assert rows == [("one/low", "", "sport"), ("one/new", "", "sport")]


@pytest.mark.parametrize(
    ("name", "blank", "filled"),
    [("u.tsv", "\t\t", "\tgolf\t"), ("u.csv", ",,", ",golf,"), ("u.jsonl", '""', '"golf"')],
)
def test_a_filled_in_table_survives_another_run_and_can_be_taught(tmp_path, name, blank, filled):
    path, first = tmp_path / name, label("1", confidence=0.5, text='a "birdie", 高尔夫')
    collect(path, first)
    path.write_text(path.read_text().replace(blank, filled).rstrip())
    collect(path, first, label("2", confidence=0.5))
    blanks = []
    [example] = read_examples([path], on_error=blanks.append)
    assert (example.id, example.label, example.content) == ("one/1", "golf", first["text"])
    assert path.read_text().count("one/") == 2


@pytest.mark.parametrize("name", ["unsure.csv", "unsure.tsv"])
@pytest.mark.parametrize("text", ["=1+1", " +1", "\t@sum(a1)", "-1", "x;=1"])
def test_no_cell_is_a_formula(tmp_path, name, text):
    collect(tmp_path / name, label(channel=text, label=text, text=text, confidence=0.5))
    [row] = rows_of(tmp_path / name)
    assert text.strip() == row["text"].replace("'", "")
    assert not any(
        part.startswith(tuple("=+-@")) for cell in row.values() for part in cell.split(";")
    )


def test_another_table_is_left_alone(tmp_path):
    (tmp_path / "examples.tsv").write_text("id\tlabel\ttext")
    with pytest.raises(InputError, match="name a new file"):
        collect(tmp_path / "examples.tsv")
    assert (tmp_path / "examples.tsv").read_text() == "id\tlabel\ttext"
