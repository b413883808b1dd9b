"""train, tag and inspect, through the real command line."""

import json
import subprocess
import sys

import pytest

from benchmarks.recognisers import SYMBOLS, kaldi_text, speech

COMMAND = [sys.executable, "-m", "latticetag.streams.cli"]
TEXTS = {
    "weather": ["rain and floods", "heavy rain", "floods after storms", "storms and wind"],
    "sport": ["a late goal", "the match ended", "a goal won the match", "the striker scored"],
}
FLAGS = ("--symbols", "words.txt")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    rows = [f",{label},{text}\n" for label, texts in TEXTS.items() for text in texts]
    (folder / "examples.csv").write_text("".join(["id,label,text\n", *rows, "k2,weather,\n"]))
    (folder / "words.txt").write_text("".join(f"{w} {n}\n" for n, w in SYMBOLS.items()), "utf-8")
    lattices = [kaldi_text(speech(n % 3 + 1), f"k{n}") for n in range(40)]
    (folder / "good.ark").write_bytes(b"".join(lattices))
    lattices[20] = b"loop\n0 1 1 0,0,1\n1 0 1 0,0,1\n1\n\n"
    (folder / "bad.ark").write_bytes(b"".join(lattices))
    trained = run(folder, "train", "examples.csv", "--lattices", "good.ark", *FLAGS, "-o", "model")
    assert trained.returncode == 0, trained.stderr
    assert "2 labels from 9 examples (1 read as lattices, 8 as text)" in trained.stderr
    return folder


def run(folder, *arguments, given=""):
    command = [*COMMAND, *arguments]
    return subprocess.run(command, cwd=folder, input=given, capture_output=True, encoding="utf-8")


def printed(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_train_learns_the_sound_rows_and_says_that_one_was_bad(folder):
    (folder / "more.csv").write_text("label,text\n,unlabelled\nsport,...\n")
    arguments = ("examples.csv", "more.csv", "--lattices", "good.ark", *FLAGS)
    result = run(folder, "train", *arguments, "-o", "again", "--processes", "2")
    assert result.returncode == 1
    assert "error: more.csv:2: label: must not be empty" in result.stderr
    assert "warning: more.csv:3:" in result.stderr
    assert (folder / "again").read_bytes() == (folder / "model").read_bytes()


def test_a_bad_utterance_is_reported_alike_by_any_number_of_processes(folder):
    one, two = (
        run(folder, "tag", "--model", "model", "bad.ark", *FLAGS, "--processes", count)
        for count in "12"
    )
    assert [label["id"] for label in printed(one)] == [f"k{n}" for n in range(40) if n != 20]
    assert one.stderr.startswith("error: bad.ark:139: ")
    assert "cycle" in one.stderr
    assert (two.returncode, two.stdout, two.stderr) == (1, one.stdout, one.stderr)


def test_tag_answers_a_pipe_before_it_closes(folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "tag", "--model", "model", "-"], cwd=folder, **pipes) as tag:
        for text, label in [("floods after heavy rain", "weather"), ("a late goal", "sport")]:
            tag.stdin.write(b'{"partial": "the"}\n' + json.dumps({"text": text}).encode())
            tag.stdin.flush()
            assert json.loads(tag.stdout.readline())["label"] == label
    assert tag.returncode == 0


def test_a_channel_is_laid_end_to_end_and_its_stories_are_written(folder):
    channel = (
        "--channel",
        "one",
        "--stories",
        "stories.jsonl",
        "--aired-at",
        "2025-03-01T07:00+01",
    )
    result = run(
        folder, "tag", "--model", "model", "good.ark", *FLAGS, *channel, "--processes", "2"
    )
    labels = printed(result)
    assert [(label["channel"], label["start"]) for label in labels[1:3]] == [
        ("one", 0.25),
        ("one", 0.75),
    ]
    assert labels[1]["aired_at"] == "2025-03-01T06:00:00.250+00:00"
    stories = [json.loads(line) for line in (folder / "stories.jsonl").read_text().splitlines()]
    assert {story["label"] for story in stories} == {"weather"}
    assert stories[-1]["segments"][-1] == "k39"


def test_inspect_prints_slots_and_draws_them(folder):
    options = ("--json", "--model", "model", "--plot", "network.svg")
    report = printed(run(folder, "inspect", "good.ark", *FLAGS, *options))[1]
    assert (report["id"], report["text"]) == ("k1", "rain floods")
    assert report["slots"] == [{"rain": 0.75, "floods": 0.25}, {"floods": 0.75, "café": 0.25}]
    assert report["neighbours"][0]["label"] == "weather"
    assert any("flood" in word for word in report["words"])
    assert "café 0.25" in (folder / "network.svg").read_text("utf-8")


def test_inspect_shows_users_text_as_text(folder):
    result = run(folder, "inspect", "-", given="a 1 1.5 0.5 \x1b[2Jrain 0.6\n")
    assert "1.50  ██████     \\x1b[2Jrain 0.60" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("train", "examples.csv", "-o", "examples.csv"), "is an input too"),
        (("tag", "--model", "model", "-", "--stories", "s"), "--stories needs --channel"),
        (("tag", "--model", "words.txt", "-"), "words.txt: "),
        (("inspect", "good.ark"), "--symbols words.txt"),
        (("inspect", "-", "--acoustic-scale", "0"), "--acoustic-scale: expected"),
    ],
)
def test_a_mistake_is_one_line(folder, arguments, cause):
    result = run(folder, *arguments)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in line
