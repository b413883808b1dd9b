import tracemalloc

import pytest

from benchmarks.recognisers import SYMBOLS, ctm, kaldi_text, slf, speech
from latticetag.core.errors import InputError
from latticetag.core.readers import InputWarning, ReadOptions
from latticetag.core.speech import Segment
from latticetag.streams.files import on_air, read_examples, read_rows, read_segments
from tests.core.readers.reading import said

OPTIONS = ReadOptions(symbols=SYMBOLS)


@pytest.fixture
def write(tmp_path):
    def write(name, data):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return write


def archive(**lengths):
    return b"".join(kaldi_text(speech(length), key) for key, length in lengths.items())


def test_content_is_from_the_archive_else_the_lattice_file_else_the_text(write):
    write("set/b.slf", slf(speech(2)))
    table = write(
        "set/t.csv",
        "id,label,story,text,lattice,onebest\n"
        "c,x,1,tax,,ignored\nb,X,1,tax,b.slf,<s> rain(2)\nd,y,2,,,\na,y,2,tax,b.slf,\n",
    )
    lattices = write("lat.txt", archive(a=1, unnamed=4, d=3) + b"broken\n0 x\n")
    rows = list(read_rows([table], OPTIONS, lattices=lattices))
    assert [(r.segment.id, said(r.segment), r.segment.onebest, r.is_lattice) for r in rows] == [
        ("c", "tax", None, False),
        ("b", "rain floods", "rain", True),
        ("d", "rain floods markets", None, True),
        ("a", "rain", None, True),
    ]
    assert [(row.label, row.story) for row in rows] == [("x", "1")] * 2 + [("y", "2")] * 2
    assert [s.id for s in read_segments([table], OPTIONS, lattices=lattices)] == list("cbda")
    assert [e.id for e in read_examples([table], OPTIONS, lattices=lattices)] == list("adcb")


@pytest.mark.parametrize("reader", [read_examples, read_rows])
def test_an_archive_in_another_order_is_not_held_in_memory(write, reader):
    keys = [f"k{n}" for n in range(400)]
    lattices = write("lat.txt", archive(**dict.fromkeys(keys, 300)))
    table = write("t.tsv", "id\tlabel\n" + "".join(f"{key}\tx\n" for key in reversed(keys)))
    next(read_segments([lattices], OPTIONS))  # so that loading Numba is not counted
    tracemalloc.start()
    count = sum(1 for _ in reader([table], OPTIONS, lattices=lattices))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 400
    assert peak < lattices.stat().st_size / 4


def test_a_long_recording_is_one_row(write):
    words = speech(200)
    write("call.ctm", ctm(words))
    (example,) = read_examples([write("t.tsv", "id\tlabel\tlattice\nq3\tx\tcall.ctm\n")])
    assert (example.id, said(example)) == ("q3", " ".join(word.text for word in words))


def test_rows_may_name_their_archive_in_the_lattice_column(write):
    write("lat.txt", archive(a=1, b=2))
    table, errors = write("t.csv", "id,lattice\nb,lat.txt\nc,lat.txt\na,lat.txt\n"), []
    found = read_segments([table], OPTIONS, on_error=errors.append)
    assert [said(segment) for segment in found] == ["rain floods", "rain"]
    assert "holds 2 utterances, none with this id" in str(errors[0])


def test_made_up_ids_follow_the_content(write):
    def ids(folder, rows, length=1):
        write(f"{folder}/a.slf", slf(speech(length)))
        return [
            e.id for e in read_examples([write(f"{folder}/t.csv", f"label,text,lattice\n{rows}")])
        ]

    first = ids("one", "x,rain\nx,rain\nx,,a.slf\n")
    assert len(set(first)) == 3
    assert ids("two", "y,,a.slf\ny,rain\n") == [first[2], first[0]]
    assert set(ids("three", "x,tax\nx,,a.slf\n", length=2)).isdisjoint(first)


def test_a_repeated_id_corrects_the_same_content_and_keeps_a_different_one(write):
    tables = [
        write("a.csv", "id,label,text\n1,x,rain\n"),
        write("b.csv", "id,label,text\n1,y,rain\n1,z,tax\n"),
    ]
    with pytest.warns(InputWarning, match=r"b\.csv:3: an earlier row has the id '1'"):
        kept = {example.id: (example.label, example.content) for example in read_examples(tables)}
    assert list(kept.values()) == [("y", "rain"), ("z", "tax")]


def test_bad_rows_and_files_are_reported_and_the_rest_are_read(write, tmp_path):
    table = write("t.csv", "label,text,lattice\n,rain\nx,\nx,,gone.slf\nx,tax\n")
    paths, errors = [tmp_path / "gone.csv", write("u.csv", "id,text\n1,a\n2,b\n"), table], []
    assert [example.content for example in read_examples(paths, on_error=errors.append)] == ["tax"]
    causes = [
        "gone.csv: No such",
        "a `label` column",
        "2: label: must",
        "3: text: is",
        "gone.slf: No",
    ]
    assert all(cause in str(error) for cause, error in zip(causes, errors, strict=True))
    with pytest.raises(InputError, match=r"gone\.csv"):
        list(read_examples(paths))


def test_rows_do_not_quietly_fall_back_to_their_text(write, tmp_path):
    table, lattices = write("t.csv", "id,label,text\na,x,tax\n"), write("lat.txt", archive(a=2))
    for unusable, cause in [(lattices, "--symbols"), (tmp_path / "gone.ark", "No such file")]:
        with pytest.raises(InputError, match=cause):
            list(read_examples([table], lattices=unusable, on_error=print))
    with pytest.warns(InputWarning, match="none of its keys"):
        list(read_examples([table], OPTIONS, lattices=write("other.txt", archive(b=2))))


def test_on_air_lays_fresh_clocks_end_to_end():
    times = [("a", 0, 4), ("b", 0, 3), ("c", 0.5, 9), ("c#2", 8, 20), ("d", 19, 22)]
    aired = list(on_air([Segment(id, "", start=s, end=e) for id, s, e in times], "one", 1000))
    assert [(s.start, s.end) for s in aired] == [(0, 4), (4, 7), (7.5, 16), (15, 27), (26, 29)]
    assert {(s.channel, s.aired_at - s.start) for s in aired} == {("one", 1000)}


def test_two_runs_on_standard_input_do_not_repeat_their_ids():
    piped = [Segment("stdin", ""), Segment("stdin#2", "")]
    assert len({s.id for time in (1000, 1001) for s in on_air(piped, "one", time)}) == 4
