import random
from collections import Counter

import pytest

from latticetag.core import Channel, Segment
from latticetag.core.stories.story import LONGEST_STORY
from latticetag.core.verdict import Verdict


def verdict(code, labels="abc"):
    """A capital is a clear segment, a small letter a doubtful one; ? is chat and . is silence."""
    if code == ".":
        return Verdict({})
    chance = 1 / len(labels) if code == "?" else 0.98 if code.isupper() else 0.55
    rest = (1 - chance) / (len(labels) - 1)
    scores = {label: chance if label == code.lower() else rest for label in labels}
    return Verdict(scores, 0.4 if code == "?" else 4.0, evidence=lambda label: [f"{label}-word"])


def segment(number, start=None, **fields):
    start = 5.0 * number if start is None else start
    return Segment(str(number), "", start=start, end=start + 4.5, **fields)


def play(codes, segments=None, channel=None):
    """The live labels as a string, and the stories as (label, segment numbers)."""
    channel, live, stories = channel or Channel("one"), "", []
    for code, heard in zip(codes, segments or map(segment, range(len(codes))), strict=True):
        answer = channel.hear(heard, verdict(code))
        live += answer.label or "-"
        stories += answer.closed
    stories += channel.close()
    return live, [(story.label, [int(each) for each in story.segments]) for story in stories]


def span(first, last):
    return list(range(first, last + 1))


def test_a_doubtful_segment_does_not_flicker():
    assert play("AAAbAAA") == ("aaaaaaa", [("a", span(0, 6))])


def test_a_boundary_noticed_late_is_settled_where_it_was():
    live, stories = play("AAAAAAbBBBB")
    assert live.startswith("aaaaaaa")
    assert stories == [("a", span(0, 5)), ("b", span(6, 10))]


def test_a_story_closes_within_four_segments_with_the_id_that_its_labels_showed():
    channel = Channel("one")
    heard = [segment(number, aired_at=1000.0 + 5 * number) for number in range(10)]
    answers = list(map(channel.hear, heard, map(verdict, "AAAAAABBBB")))
    (story,) = (story for answer in answers for story in answer.closed)
    assert (story.start, story.end, story.aired_at, story.evidence) == (0, 29.5, 1000, ["a-word"])
    assert {answer.story for answer in answers[:6]} == {story.story}
    assert answers[-1].story == channel.close()[0].story != story.story


def test_a_channel_of_headlines_is_soon_judged_segment_by_segment():
    assert play("ABCABCBACABCbac")[0].endswith("cbac")


@pytest.mark.parametrize(
    ("codes", "stories"),
    [
        ("AAA..AAA", [("a", span(0, 7))]),
        ("AAA...AAA", [("a", span(0, 2)), ("a", span(6, 8))]),
        ("..AAA.BBB.", [("a", span(2, 4)), ("b", span(6, 8))]),
        ("??????", []),
    ],
)
def test_a_short_gap_joins_a_story_and_a_long_one_ends_it(codes, stories):
    assert play(codes)[1] == stories


def test_chat_between_stories_gets_no_label():
    live, stories = play("AAAAA??????BBBBB")
    assert live[6:] == "-----bbbbb"
    assert [label for label, _ in stories] == ["a", "b"]


def test_silence_and_the_longest_length_end_a_story():
    paused = [segment(number, 5.0 * number + 40 * (number > 2)) for number in range(5)]
    assert play("AAAAA", paused)[1] == [("a", span(0, 2)), ("a", span(3, 4))]
    assert [len(ids) for _, ids in play("A" * 200)[1]] == [LONGEST_STORY / 5, 20]


@pytest.mark.parametrize(
    ("starts", "stories"),
    [
        ([100, 110, 105, 115], [[0, 2, 1, 3]]),
        ([100, 105, 20, 110], [[2], [0, 1, 3]]),
        ([100, 105, 0, 5], [[0, 1], [2, 3]]),
        ([100, 105, 20, 25, 30], [[2], [0, 1], [3, 4]]),
    ],
    ids=["out of order", "late", "clock restarts", "clock set back"],
)
def test_times_out_of_order(starts, stories):
    heard = [segment(number, start) for number, start in enumerate(starts)]
    assert [ids for _, ids in play("A" * len(starts), heard)[1]] == stories


@pytest.mark.parametrize(("extra", "label"), [(segment(1), "b"), (segment(3, final=False), "a")])
def test_repeats_and_partial_results_are_labelled_and_change_nothing(extra, label):
    channel = Channel("one")
    for number in range(3):
        channel.hear(segment(number), verdict("A"))
    before = channel.to_bytes()
    answer = channel.hear(extra, verdict("b"))
    assert (answer.label, answer.closed, channel.to_bytes()) == (label, [], before)


def test_a_correction_overrides_the_context():
    channel = Channel("one")
    verdicts = [verdict("A")] * 5 + [verdict("b")._replace(corrected=True)] + [verdict("A")] * 5
    answers = list(map(channel.hear, map(segment, range(11)), verdicts))
    stories = [story for answer in answers for story in answer.closed] + channel.close()
    assert answers[5].label == "b"
    assert [story.segments for story in stories if story.label == "b"] == [["5"]]


def test_a_new_label_does_not_break_the_story():
    channel = Channel("one")
    for number in range(8):
        answer = channel.hear(segment(number), verdict("A", "abc" if number < 4 else "abcd"))
        assert (answer.label, answer.closed) == ("a", [])
    assert len(channel.close()[0].segments) == 8


@pytest.mark.parametrize("seed", range(30))
def test_whatever_comes_each_labelled_segment_is_in_one_story_and_a_restart_changes_nothing(seed):
    draw, clock, labels = random.Random(seed), 0.0, "abc"
    steady, restarted, labelled, stories = Channel("one"), Channel("one"), set(), []
    for number in range(150):
        clock = max(0.0, clock + draw.choices([5, 50, -8, -100], [30, 1, 2, 1])[0])
        labels = draw.choice(["abc", "abcd", "bcd"]) if draw.random() < 0.05 else labels
        heard = segment(number, clock, final=draw.random() > 0.1)
        judged = verdict(draw.choice(labels + labels.upper() + "?."), labels)
        answer = steady.hear(heard, judged)
        restarted = Channel.from_bytes(restarted.to_bytes())
        assert restarted.hear(heard, judged) == answer
        stories += answer.closed
        labelled |= {heard.id} if answer.label and heard.final else set()
    stories += steady.close()
    members = Counter(member for story in stories for member in story.segments)
    assert labelled <= members.keys()
    assert max(members.values()) == 1
    assert len({story.story for story in stories}) == len(stories)
    assert not steady.has_open_story
