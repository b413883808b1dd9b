"""`watch`, `stories` and `status`, on results that are put straight on a real broker."""

import asyncio
import csv
import json
import os
import pty
import subprocess

import pytest

from latticetag.core.wire.results import encode_result
from latticetag.streams import AsyncPublisher
from latticetag.streams.kafka.topics import Topic
from latticetag.streams.view.board import is_story
from tests.commands import LATTICETAG, json_lines, latticetag, running
from tests.streams.view.records import label, story

LABELS = [
    label("1", final=False),
    label("1", revision=1),
    label("1", revision=1),
    label("2", "two", confidence=0.4),
    label("3", label="体育"),
]
STORIES = [
    story("c", "two", "=weather", aired_at="2030-03-02T00:00:00.000+00:00"),
    story("b", aired_at="2030-03-01T23:59:59.000+00:00"),
    story("a", label="体育", aired_at="2030-03-01T06:00:00.000+00:00"),
]


@pytest.fixture(scope="module")
def kafka(broker):
    app = f"view-{os.urandom(6).hex()}"

    async def send():
        async with AsyncPublisher(broker=broker, app=app) as publisher:
            for record in LABELS + STORIES:
                topic = Topic.STORIES if is_story(record) else Topic.LABELS
                await publisher.send(topic, b"key", encode_result(record, "msgpack"), "result")

    asyncio.run(send())
    return ["--broker", broker, "--app", app]


def test_watch_counts_final_labels_and_drops_repeats(kafka, tmp_path):
    options = ["--json", "--from-beginning", "--count", 2, "--unsure", tmp_path / "unsure.tsv"]
    assert json_lines(latticetag("watch", *options, *kafka).stdout) == [
        LABELS[n] for n in (0, 1, 3)
    ]
    assert "two/2\t\tsport" in (tmp_path / "unsure.tsv").read_text()


def test_watch_starts_from_now_and_ends_when_the_time_is_up(kafka):
    done = latticetag("watch", "--timeout", 2, "--count", 1, *kafka)
    assert done.stdout == ""
    assert "after 0 of 1 labels" in done.stderr


def test_watch_prints_plain_lines_when_piped(kafka):
    done = latticetag("watch", "--from-beginning", "--count", 1, "--channel", "two", *kafka)
    assert done.stdout.split() == ["two", "0:00", "sport", "40%", "3", "ms", "2", "goal"]


def test_watch_ends_quietly_when_its_reader_has_gone(kafka):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with running([*LATTICETAG, "watch", "--from-beginning", *kafka], **pipes) as watch:
        watch.stdout.close()
        assert watch.stderr.read() == ""


def test_watch_draws_the_board_in_a_terminal(kafka):
    ours, theirs = pty.openpty()
    command = [*LATTICETAG, "watch", "--from-beginning", "--count", 3, *kafka]
    with running(command, stdout=theirs, env=os.environ | {"TERM": "xterm-256color"}) as watch:
        screen = b""
        while b"labels 3" not in screen or "体育".encode() not in screen:
            screen += os.read(ours, 4096)
        assert watch.wait(60) == 0
    os.close(ours)
    os.close(theirs)
    assert b"on air" in screen


def test_stories_are_listed_by_channel_and_time(kafka):
    rows = latticetag("stories", *kafka).stdout.splitlines()[1:]
    assert [row.split()[5] for row in rows] == ["体育", "sport", "=weather"]
    assert rows[0].split()[:5] == ["one", "2030-03-01", "06:00:00", "0:00", "1:15"]


def test_stories_as_csv_hold_no_formula(kafka):
    [row] = csv.DictReader(
        latticetag("stories", "--csv", "--channel=two", *kafka).stdout.splitlines()
    )
    assert (row["story"], row["label"], row["segments"]) == ("c", "'=weather", "1")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--date 2030-03-01", "ab"),
        ("--since 2030-03-01T12:00 --until 2030-03-02", "bc"),
        ("--until 2030-03-01T15:00+08:00", "a"),
        ("--label Sport --label 体育", "ab"),
    ],
)
def test_stories_from_a_file_are_chosen_by_date_and_label(tmp_path, options, expected):
    (tmp_path / "stories").write_text("\n\n".join(map(json.dumps, STORIES)))
    done = latticetag("stories", tmp_path / "stories", "--json", *options.split())
    assert "".join(story["story"] for story in json_lines(done.stdout)) == expected


def test_stories_refuses_an_ambiguous_date_and_a_file_of_labels(tmp_path):
    assert "'01/03/2030'" in latticetag("stories", "--date", "01/03/2030", status=1).stderr
    (tmp_path / "labels").write_text(json.dumps(label()))
    assert (
        "labels:1: expected a story" in latticetag("stories", tmp_path / "labels", status=1).stderr
    )


def test_status_says_what_is_missing(kafka):
    lines = latticetag("status", *kafka).stdout
    assert [f"{kafka[-1]}.labels", "12", "5"] in map(str.split, lines.splitlines())
    assert "No workers are running" in lines and "No model yet" in lines
