"""The rules by which state is written and read back, on plain dictionaries."""

import pytest
from aiokafka import TopicPartition

from latticetag.core import Recipe, Segment
from latticetag.core.stories import Channel
from latticetag.streams.cluster.channels import REMEMBER_FOR, ChannelTable
from latticetag.streams.cluster.frequencies import WINDOW, FrequencyWindow
from latticetag.streams.cluster.stored import from_stored, to_stored
from latticetag.streams.kafka.errors import TopicError

PARTITION = TopicPartition("changelog", 0)


def write(table, *outputs):
    """As compaction would leave it: the last write of a key stays."""
    for output in (output for some in outputs for output in some):
        table[output.key] = output.value
        if output.value is None:
            del table[output.key]


def owner(generation, table):
    return ChannelTable(PARTITION, generation, table, capacity=10)


def hear(channels, offset):
    state = channels.state_of("one")
    state.context = state.context or Channel("one")
    channels.hear(Segment(f"s{offset}", "", channel="one"), state, offset, timestamp=5.0, now=0.0)


def test_a_frozen_owners_late_write_never_wins_and_is_cleared_away():
    table = {}
    frozen = owner(1, table)
    hear(frozen, 0)
    write(table, frozen.changes(), frozen.deletions())
    hear(frozen, 1)
    heir = owner(2, table)
    for offset in (1, 2, 3):
        hear(heir, offset)
    write(table, heir.changes(), heir.deletions())
    write(table, frozen.changes(), frozen.deletions())

    third = owner(3, table)
    assert (third.states["one"].offset, third.states["one"].segments) == (3, 4)
    hear(third, 4)
    write(table, third.changes(), third.deletions())
    assert list(table) == [b"3/one"]


def test_an_owner_that_loaded_late_leaves_its_successors_state_alone():
    table, heir = {}, owner(2, {})
    hear(heir, 0)
    write(table, heir.changes())
    frozen = owner(1, table)
    hear(frozen, 1)
    write(table, frozen.changes(), frozen.deletions())
    assert b"2/one" in table


def test_a_long_dead_channel_leaves_the_changelog():
    table, channels = {}, owner(1, {})
    hear(channels, 0)
    write(table, channels.changes())
    channels.retire(REMEMBER_FOR + 1, close_after=30, drop_after=900)
    write(table, channels.changes(), channels.deletions())
    assert not table and not channels.states


def test_the_window_is_bounded_and_counts_a_redelivery_once():
    table = {}
    for first in range(0, 5000, 70):  # each owner starts a little before the last one stopped
        window = FrequencyWindow(PARTITION, table, end=10**6)
        for offset in range(first, first + 100):
            window.add(offset, b"terms")
        write(table, window.new_pages(Recipe.of()), window.deletions())
    offsets = sorted(n for page in table.values() for n in from_stored(page, "")["offsets"])
    assert offsets == list(range(offsets[0], 5070)) and WINDOW <= len(offsets) < WINDOW + 100


def test_state_of_another_format_version_is_refused():
    with pytest.raises(TopicError, match="format version"):
        owner(1, {b"1/one": to_stored(version=2)})
