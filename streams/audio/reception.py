"""One feed's clips, through any number of drops."""

import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace

from latticetag.core.speech import Seconds
from latticetag.streams.audio.feeds import Feed
from latticetag.streams.audio.ffmpeg import AudioError, Connection
from latticetag.streams.audio.pauses import Clip, clips

FIRST_WAIT: Seconds = 0.5
LONGEST_WAIT: Seconds = 30.0


class Reception:
    """The clips are on one clock, which runs on while the stream is away.

    `warn` is told of each drop. With `patient`, a stream that never answered is tried again too.
    """

    def __init__(
        self, feed: Feed, stopping: threading.Event, warn: Callable[[str], None], *, patient: bool
    ) -> None:
        self.began_at: Seconds = 0.0
        """When the clock started, since the Unix epoch. Known from the first clip on."""
        self._feed, self._stopping, self._warn, self._patient = feed, stopping, warn, patient
        self._elapsed: Seconds = 0.0
        self._offsets: dict[int, Seconds] = {}  # of the recordings' clips, by fingerprint

    def __iter__(self) -> Iterator[Clip]:
        wait, heard_before = FIRST_WAIT, 0.0
        while not self._stopping.is_set():
            connection = Connection(self._feed, self._stopping)
            yield from self._place(connection)
            if not self._has_dropped(connection, heard_before):
                return
            heard_before = connection.heard
            wait = FIRST_WAIT if connection.heard > 1 else min(2 * wait, LONGEST_WAIT)
            problem = connection.problem or "the stream ended"
            self._warn(f"{self._feed.channel}: {problem}; connecting again in {wait:g} s")
            self._stopping.wait(wait)

    def _place(self, connection: Connection) -> Iterator[Clip]:
        """A recording that broke off may start again from the top. What was heard is skipped."""
        offset = None
        for clip in clips(connection.chunks()):
            offset = self._offset_of(connection) if offset is None else offset
            if connection.length is not None:
                if (fingerprint := hash(clip)) in self._offsets:
                    offset = self._offsets[fingerprint]
                    continue
                self._offsets[fingerprint] = offset
            yield replace(clip, start=offset + clip.start)
        offset = self._offset_of(connection) if offset is None else offset
        self._elapsed = offset + connection.heard

    def _offset_of(self, connection: Connection) -> Seconds:
        self.began_at = self.began_at or connection.first_heard_at
        return max(self._elapsed, connection.first_heard_at - self.began_at)

    def _has_dropped(self, connection: Connection, heard_before: Seconds) -> bool:
        if self._stopping.is_set():
            return False
        if self._feed.is_remote and (self.began_at or self._patient):
            # A live stream has no length, so any end is a drop.
            return connection.length is None or self._broke_off(
                connection, connection.length, heard_before
            )
        if connection.failed or not self.began_at:
            problem = connection.problem or "it is empty"
            raise AudioError(f"{self._feed.channel}: cannot read the audio: {problem}")
        return False

    def _broke_off(self, connection: Connection, length: Seconds, heard_before: Seconds) -> bool:
        """A recording that twice ends at the same place is just shorter than it says."""
        if connection.heard > length - 1:
            return False
        if connection.failed or not math.isclose(connection.heard, heard_before):
            return True
        self._warn(f"{self._feed.channel}: ends after {heard_before:.0f} of its {length:.0f} s")
        return False
