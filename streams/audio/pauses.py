"""Cuts endless audio into clips of about a sentence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from latticetag.core.speech import Seconds
from latticetag.streams.audio.pcm import BYTES_PER_SECOND, duration

FRAME: Seconds = 0.02
FRAME_BYTES = round(FRAME * BYTES_PER_SECOND)

# Lengths, in frames. A few words are too few to label, so a short clip waits for a long pause.
LONG_PAUSE = 50
SHORT_PAUSE = 13
LONG_ENOUGH = 250
LONGEST = 750
LEAD_IN = 10
SHORTEST_SOUND = 10

# Levels, in decibels. Quiet is judged against the clip itself, so the volume does not matter.
SILENT = 10.0  # above one step of a 16-bit sample
NEVER_QUIET = 12.0  # below the loudest frame
ALWAYS_QUIET = 35.0
QUIET_SHARE = 0.15  # between those two: this much of the way from the noise to the loudest frame


@dataclass(frozen=True, slots=True)
class Clip:
    start: Seconds
    pcm: bytes

    @property
    def end(self) -> Seconds:
        return self.start + duration(self.pcm)


def clips(chunks: Iterable[bytes]) -> Iterator[Clip]:
    """Every stretch that has sound in it. Sound with no pause is cut at its quietest moment."""
    pending = _Pending()
    for frame in _frames(chunks):
        pending.add(frame)
        if pending.has_paused():
            yield from pending.take(len(pending.levels))
        elif len(pending.levels) >= LONGEST:
            yield from pending.take(pending.quietest_moment())
    yield from pending.take(len(pending.levels))


def _frames(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        rest += chunk
        whole = len(rest) - len(rest) % FRAME_BYTES
        yield from (rest[at : at + FRAME_BYTES] for at in range(0, whole, FRAME_BYTES))
        rest = rest[whole:]


class _Pending:
    """The frames since the last cut."""

    def __init__(self) -> None:
        self.levels: list[float] = []
        self._pcm = bytearray()
        self._first_frame = 0

    def add(self, frame: bytes) -> None:
        samples = np.frombuffer(frame, "<i2")
        self.levels.append(10 * float(np.log10(1 + samples.var())))
        self._pcm += frame
        if len(self.levels) > LEAD_IN and max(self.levels) < SILENT:
            self._drop(1)

    def has_paused(self) -> bool:
        pause = SHORT_PAUSE if len(self.levels) >= LONG_ENOUGH else LONG_PAUSE
        if len(self.levels) <= pause:
            return False
        noise, peak = sorted(self.levels)[SHORT_PAUSE // 2], max(self.levels)
        quiet = min(noise + QUIET_SHARE * (peak - noise), peak - NEVER_QUIET)
        return max(self.levels[-pause:]) < max(quiet, peak - ALWAYS_QUIET, SILENT)

    def quietest_moment(self) -> int:
        smoothed = np.convolve(self.levels[LONG_ENOUGH:], np.ones(SHORT_PAUSE), "valid")
        return LONG_ENOUGH + int(smoothed.argmin()) + SHORT_PAUSE // 2

    def take(self, frames: int) -> Iterator[Clip]:
        """The first frames as a clip, unless they hold no more than a click."""
        if sum(level >= SILENT for level in self.levels[:frames]) >= SHORTEST_SOUND:
            yield Clip(self._first_frame * FRAME, bytes(self._pcm[: frames * FRAME_BYTES]))
        self._drop(frames)

    def _drop(self, frames: int) -> None:
        del self.levels[:frames], self._pcm[: frames * FRAME_BYTES]
        self._first_frame += frames
