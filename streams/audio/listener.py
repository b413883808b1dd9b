"""Keeps feeds running: a thread for each reads its audio, and a process per core decodes."""

import io
import multiprocessing
import os
import secrets
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Empty, Queue

from latticetag.core.readers import ReadOptions, read
from latticetag.core.speech import Seconds, Segment
from latticetag.streams.audio.feeds import Feed
from latticetag.streams.audio.ffmpeg import AudioError, require_ffmpeg
from latticetag.streams.audio.reception import Reception
from latticetag.streams.audio.recogniser import Decoded, decode

HEARTBEAT: Seconds = 5.0


@dataclass(frozen=True, slots=True)
class _Heard:
    segment: Segment
    """With its id and times, and no words yet."""
    decoding: Future[Decoded]

    def result(self) -> Segment:
        decoded = self.decoding.result()
        if decoded.slf is None:
            return self.segment
        [parsed] = read(io.BytesIO(decoded.slf), self.segment.id, ReadOptions())
        # Noise can give a lattice past the limits. Its best path is still worth labelling.
        content = parsed.content if isinstance(parsed, Segment) else decoded.onebest
        return replace(self.segment, content=content, onebest=decoded.onebest)


class Listener:
    """Segments from all the feeds, each channel's in order, until all have ended or `stop`.

    `aired_at` is when the audio began, if not now. `warn` and `patient` are as for `Reception`.
    """

    def __init__(
        self,
        feeds: Sequence[Feed],
        warn: Callable[[str], None],
        *,
        aired_at: Seconds | None = None,
        patient: bool = False,
    ) -> None:
        require_ffmpeg()
        self._feeds, self._warn, self._aired_at, self._patient = feeds, warn, aired_at, patient
        self._stopping = threading.Event()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        # A container sees all of its host's cores, and each decoder takes memory.
        decoders = min(cores or 1, len(feeds) + 1)
        self._decoders = ProcessPoolExecutor(
            decoders, multiprocessing.get_context("spawn"), _follow_parent
        )
        # Bounded, so that a file is read no faster than it is decoded.
        self._queue: Queue[_Heard | Exception | None] = Queue(2 * decoders)

    def stop(self) -> None:
        """What has been heard is still decoded and yielded. Safe in a signal handler."""
        self._stopping.set()

    def segments(
        self, on_error: Callable[[AudioError], None], beat: Callable[[], None]
    ) -> Iterator[Segment]:
        """A feed that cannot be read goes to `on_error`, and the others go on.

        `beat` is called every few seconds, even in silence, unless decoding or the caller is stuck.
        """
        for feed in self._feeds:
            threading.Thread(target=self._run, args=[feed], daemon=True).start()
        try:
            for _ in self._feeds:
                while item := self._next(beat):
                    if isinstance(item, _Heard):
                        yield item.result()
                    elif isinstance(item, AudioError):
                        on_error(item)
                    else:
                        raise item
        finally:
            self.stop()
            self._decoders.shutdown(cancel_futures=True)

    def _next(self, beat: Callable[[], None]) -> _Heard | Exception | None:
        """None means that a feed has ended."""
        while True:
            beat()
            with suppress(Empty):
                return self._queue.get(timeout=HEARTBEAT)

    def _run(self, feed: Feed) -> None:
        run = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{secrets.token_hex(3)}"
        reception = Reception(feed, self._stopping, self._warn, patient=self._patient)
        try:
            for number, clip in enumerate(reception, 1):
                began_at = reception.began_at if self._aired_at is None else self._aired_at
                segment = Segment(
                    id=f"{run}-{number:04}",
                    content="",
                    channel=feed.channel,
                    start=round(clip.start, 2),
                    end=round(clip.end, 2),
                    aired_at=began_at + clip.start,
                )
                self._queue.put(_Heard(segment, self._decoders.submit(decode, clip.pcm)))
        except Exception as error:
            self._queue.put(error)
        self._queue.put(None)


def _follow_parent() -> None:
    """A decoder ends when its parent does, however that happens, and not before."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
