"""Each channel's context, in a changelog beside its partition of the lattices.

A key holds the group's generation as well as the channel, so a frozen worker's late write lands
on a key of its own and cannot replace its successor's, even through compaction. On loading, the
state that has come furthest wins.
"""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from aiokafka import TopicPartition

from latticetag.core.results import Story
from latticetag.core.speech import Segment
from latticetag.core.stories import Channel
from latticetag.streams.cluster.stored import from_stored, to_stored
from latticetag.streams.kafka.outbox import Output

LONGEST_WAIT = 30.0  # the most that a long segment puts off the time when the next is due
REMEMBER_FOR = 7 * 86_400.0  # so long, a dead channel stays in the metrics


class Phase(IntEnum):
    ON_AIR = 0
    CLOSED = 1
    DROPPED = 2


@dataclass(slots=True)
class ChannelState:
    context: Channel | None = None
    newest: float = 0.0
    """The highest timestamp among the events applied."""
    offset: int = -1
    """That of the last event applied."""
    phase: int = Phase.DROPPED
    segments: int = 0
    heard_at: float = 0.0
    due_at: float = 0.0
    """When the next segment should have come, by the workers' wall clock."""
    generations: list[int] = field(default_factory=list)
    """Under which the changelog holds this channel."""

    @property
    def progress(self) -> tuple[float, int, int]:
        return self.newest, self.offset, self.phase

    def includes(self, offset: int, timestamp: float) -> bool:
        """The timestamp tells a redelivery from a recreated topic, whose offsets start again."""
        return offset <= self.offset and timestamp <= self.newest


STORED_FIELDS = ("newest", "offset", "phase", "segments", "heard_at", "due_at")


class ChannelTable:
    """The channels of one partition, the longest idle first."""

    def __init__(
        self, partition: TopicPartition, generation: int, table: dict[bytes, bytes], capacity: int
    ) -> None:
        self._partition = partition
        self._generation = generation
        self._capacity = capacity
        self._changed: set[str] = set()
        self._obsolete: list[bytes] = []
        self.states = _restore(table, partition.topic)

    def state_of(self, name: str) -> ChannelState:
        """A new channel enters the table only once it is heard."""
        return self.states.get(name) or ChannelState()

    def hear(
        self, segment: Segment, state: ChannelState, offset: int, timestamp: float, now: float
    ) -> list[Story]:
        """Record that `state` has taken in a segment. Returns the story of a channel pushed out."""
        name = segment.channel or ""
        self.states[name] = state
        self.states.move_to_end(name)
        state.phase, state.heard_at = Phase.ON_AIR, now
        state.due_at = now + min(segment.end - segment.start, LONGEST_WAIT)
        if segment.final:
            state.offset, state.newest = offset, max(timestamp, state.newest)
            state.segments += 1
            self._changed.add(name)
        return self._remove(next(iter(self.states))) if len(self.states) > self._capacity else []

    def retire(self, now: float, close_after: float, drop_after: float) -> list[Story]:
        """Close the stories of channels that have stopped, and in time drop the channels."""
        stories, soonest = [], now - min(close_after, drop_after)
        for name, state in [item for item in self.states.items() if item[1].due_at < soonest]:
            overdue = now - state.due_at
            phase = Phase.DROPPED if overdue > drop_after else Phase.CLOSED
            if overdue > max(REMEMBER_FOR, drop_after):
                stories += self._remove(name)
            elif state.phase < phase and state.context:
                stories += state.context.close()
                state.phase, state.context = phase, state.context if phase is Phase.CLOSED else None
                self._changed.add(name)
        return stories

    def changes(self) -> list[Output]:
        outputs = []
        for name in self._changed:
            state = self.states[name]
            fields = {field: getattr(state, field) for field in STORED_FIELDS}
            value = to_stored(context=state.context and state.context.to_bytes(), **fields)
            outputs.append(Output(self._partition, _key(self._generation, name), value))
            # A later generation's key is a successor's, and not ours to delete.
            self._obsolete += [_key(g, name) for g in state.generations if g < self._generation]
            later = [g for g in state.generations if g > self._generation]
            state.generations = [self._generation, *later]
        self._changed.clear()
        return outputs

    def deletions(self) -> Iterator[Output]:
        """Call with `changes`, and send only after those are durable."""
        keys, self._obsolete = self._obsolete, []
        for key in keys:
            generation, _, name = key.decode().partition("/")
            if int(generation) not in self.state_of(name).generations:  # unless it came back
                yield Output(self._partition, key, None)

    def _remove(self, name: str) -> list[Story]:
        state = self.states.pop(name)
        self._changed.discard(name)
        self._obsolete += [_key(generation, name) for generation in state.generations]
        return state.context.close() if state.context else []


def _key(generation: int, name: str) -> bytes:
    return f"{generation}/{name}".encode()


def _restore(table: dict[bytes, bytes], topic: str) -> OrderedDict[str, ChannelState]:
    states: dict[str, ChannelState] = {}
    for key, value in table.items():
        generation, _, name = key.decode().partition("/")
        fields = from_stored(value, topic)
        context = fields.pop("context")
        state = ChannelState(context and Channel.from_bytes(context), **fields)
        rival = states.get(name, state)
        states[name] = max(rival, state, key=lambda state: state.progress)
        states[name].generations = [*rival.generations, int(generation)]
    return OrderedDict(sorted(states.items(), key=lambda item: item[1].offset))
