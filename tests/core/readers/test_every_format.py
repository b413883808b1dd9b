"""What holds for every format, and for input that is damaged or too large."""

import codecs
import gzip
import random
import subprocess
import sys

import pytest

from benchmarks.recognisers import SURE, SYMBOLS, WRITERS, speech
from latticetag.core.errors import InputError
from latticetag.core.network import to_network
from latticetag.core.readers import ReadOptions, read, read_result
from tests.core.readers.reading import Pipe, error, records, said, segments, slots, summary

WORDS = speech(12)
TEXT_FORMATS = [name for name in WRITERS if "binary" not in name]
UNSCORED = {"srt", "webvtt", "whisper_tsv", "text"}
UNTIMED = {"sausage_text", "sausage_binary", "text"}
OPTIONS = ReadOptions(symbols=SYMBOLS)


@pytest.mark.parametrize("name", WRITERS)
def test_words_confidences_and_times_are_kept(name):
    found = segments(WRITERS[name](WORDS))
    assert found[0].id == "news"
    assert said(*found) == " ".join(word.text for word in WORDS)
    leaders = {max(slot.values()) for segment in found for slot in slots(segment)}
    assert leaders == {1 if name in UNSCORED else SURE}
    assert found[-1].end == pytest.approx(0 if name in UNTIMED else WORDS[-1].end, abs=0.2)


@pytest.mark.parametrize("name", TEXT_FORMATS)
@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: b"\n\n" + data + b"\n\n",
        lambda data: data.rstrip(),
        lambda data: b"  " + data.replace(b"\n", b" \t\n  "),
        lambda data: gzip.compress(data[:30]) + gzip.compress(data[30:]),
    ],
    ids=["crlf", "cr", "bom", "blank lines", "no last line end", "spaces", "gzip in two members"],
)
def test_how_a_file_was_saved_changes_nothing(name, change):
    data = WRITERS[name](WORDS)
    assert summary(segments(change(data))) == summary(segments(data))


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("size", [1, 7])
def test_how_the_bytes_arrive_changes_nothing(name, size):
    data = WRITERS[name](WORDS)
    sent = data if "binary" in name else codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n")
    pipe = Pipe(sent[at : at + size] for at in range(0, len(sent), size))
    assert summary(read(pipe, "news", OPTIONS)) == summary(segments(data))


@pytest.mark.parametrize(
    "name", ["slf", "kaldi_text", "kaldi_binary", "sausage_text", "sausage_binary", "vosk", "text"]
)
def test_an_utterance_on_a_pipe_does_not_wait_for_the_next(name):
    pipe = Pipe([WRITERS[name](WORDS[:4])], stays_open=True)
    assert said(next(read(pipe, "news", OPTIONS))) == "rain floods markets goal"


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.filterwarnings("ignore::latticetag.core.readers.InputWarning", "error::RuntimeWarning")
def test_damage_gives_only_input_errors(name):
    chance = random.Random(name)
    junk = [b"-1", b"1e999", b"nan", b"9" * 25, b"null", b"[]", b"{}", b'"', b"\\", b"\xff", b"\n"]
    junk += [b" ", b"\0", b"true", b'"\\ud800"', b"\xff\xff\xff\x7f", b"0", b""]
    outcomes = set()
    for _ in range(150):
        data = bytearray(WRITERS[name](WORDS[:5]))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            data[at : at + chance.choice([0, 1, 4, 9])] = chance.choice(junk)
        for item in records(bytes(data[: chance.choice([None, None, None, at])])):
            outcomes.add(isinstance(item, InputError))
            try:
                said(item).encode() if not isinstance(item, InputError) else None
            except InputError as refusal:
                assert "cycle" in str(refusal) or "path" in str(refusal)
    assert outcomes == {False, True}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"0 1 rain 0.9\n1 2 floods 0.8\n2 3 eps 1\n", "not a format"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a format"),
        ("rain floods".encode("utf-16"), "iconv -f UTF-16"),
        ("a 1 0.1 0.2 经济\n".encode("gbk") * 9, "not UTF-8"),
        (b'{"weather": "rain"}', "expected the JSON of one of aws, azure"),
        (gzip.compress(b"rain floods")[:-6], "cut short"),
        (gzip.compress(b"rain floods")[:-6] + b"damage", "damaged"),
        (b"[" * 100_000, "nested over the limit"),
    ],
    ids=range(9),
)
def test_a_refusal_names_its_cause(data, cause):
    assert cause in error(data)


def test_endless_input_is_refused_without_reading_it_all():
    def endless(opening, chunk):
        yield opening
        yield from [chunk] * 200
        pytest.fail("read on past the limit")

    megabyte = b"a" * (1 << 20)
    for opening, chunk, cause in [
        (b"rain ", megabyte, "a line is over the limit"),
        (b'{"text": "', megabyte, "a JSON string is over the limit"),
        (gzip.compress(b"{"), gzip.compress(b" " * (1 << 20)), "inflates over"),
    ]:
        (refusal,) = read(Pipe(endless(opening, chunk)), "news")
        assert cause in str(refusal)


def test_format_overrides_the_content():
    assert said(*segments("3 2\n1 0\n", format="text")) == "3 2 1 0"
    assert "expected one of aws" in error("rain", format="wav")


def test_a_result_in_memory_takes_one_call():
    result = {"result": [{"word": "rain", "start": 1, "end": 2, "conf": 0.5}], "text": "rain"}
    (segment,) = read_result(result, "radio/7.a")
    assert (segment.id, segment.start, to_network(segment.content).slots()) == (
        "radio/7.a",
        1,
        [{"rain": 0.5}],
    )
    assert said(*read_result(WRITERS["slf"](WORDS[:2]).decode(), "a")) == "rain floods"
    with pytest.raises(InputError, match="'word' is missing"):
        read_result({"result": [{}]}, "a")


def test_only_lattices_need_numba():
    program = """
import sys, latticetag.streams.files
from latticetag.core.readers import read_result
read_result({'text': 'rain'}, 'a'), read_result('rain', 'a')
sys.exit('numba' in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
