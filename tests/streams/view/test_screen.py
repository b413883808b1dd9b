import io

import pytest
from rich.cells import cell_len
from rich.console import Console

from latticetag.streams.view.board import REMEMBERED_SEGMENTS, Board
from latticetag.streams.view.screen import Screen
from latticetag.streams.view.text import plain_line
from tests.streams.view.records import label, story

ODD_TEXT = "[red]\x1b[2J\u202e:smile:\n"


def board_of(records):
    board = Board()
    for record in records:
        board.add(record)
    return board


def drawn(records, width=100, height=24, **options):
    console = Console(file=io.StringIO(), width=width, height=height, **options)
    console.print(Screen(board_of(records), "title"))
    return console.file.getvalue().splitlines()


def timeline(records):
    return [mark.label for mark in board_of(records).rows["one"].timeline]


@pytest.mark.parametrize("height", [8, 24])
def test_a_row_shows_label_confidence_latency_evidence_and_stories(height):
    earlier = [label(str(n), label="weather") for n in range(9)]
    text = "\n".join(drawn([*earlier, label("x"), label(channel="two", label=None)], height=height))
    for expected in ("sport", "90%", "3 ms", "goal", "▏weather", "none of these"):
        assert expected in text


def test_each_label_has_its_own_colour():
    records = [label("1", label="a"), label("2", label="b"), label("3", label="a")]
    row = drawn(records, force_terminal=True, color_system="256")[3]
    assert [block.split("m")[0] for block in row.split(";48;5;")[1:]] == ["75", "215", "75"]


@pytest.mark.parametrize("height", [8, 24])
def test_chinese_lines_up(height):
    records = [label(), label(channel="中央人民广播电台", label="体育", evidence=["足球"] * 30)]
    rows = [line for line in drawn(records, height=height) if "90%" in line]
    for marker in ("90%", "▏"):
        assert len({cell_len(row[: row.index(marker)]) for row in rows}) == 1
    lines = [plain_line(label()), plain_line(label(channel="新闻", label="体育"))]
    assert len({cell_len(line[: line.index("90%")]) for line in lines}) == 1


@pytest.mark.parametrize("channels", [0, 1, 6, 7, 19, 20, 3000])
@pytest.mark.parametrize(("width", "height"), [(20, 7), (80, 24), (200, 60)])
def test_the_board_fits_the_screen(channels, width, height):
    records = [label(channel=f"频道 {n}", text="很长" * 200) for n in range(channels)]
    lines = drawn(records, width, height)
    assert len(lines) < height
    assert max(map(cell_len, lines)) <= width


def test_more_channels_than_lines_are_all_shown_in_columns():
    text = "\n".join(drawn([label(channel=f"c{n:02}") for n in range(60)]))
    assert all(f"c{n:02}" in text for n in range(60))


def test_users_text_stays_text():
    record = label(ODD_TEXT, ODD_TEXT, ODD_TEXT, evidence=[ODD_TEXT], text=ODD_TEXT)
    for lines in (drawn([record], 200), [plain_line(record)]):
        assert all(line.isprintable() for line in lines)
        assert r"[red]\x1b[2J\u202e:smile:\n" in "".join(lines)


def test_a_final_result_replaces_the_partial_one():
    records = [label(label="weather", final=False), label(revision=1)]
    assert timeline(records) == ["sport"]
    assert board_of(records).labels == 1


def test_a_closed_story_settles_its_segments_even_if_it_arrives_first():
    labels = [label("1", label="weather"), label("2", label=None), label("3", label="tech")]
    closed = story(segments=["1", "2"])
    assert timeline([*labels, closed]) == timeline([closed, *labels]) == ["sport", "sport", "tech"]


def test_a_timeline_is_bounded():
    assert len(timeline(label(str(n)) for n in range(1000))) == REMEMBERED_SEGMENTS
