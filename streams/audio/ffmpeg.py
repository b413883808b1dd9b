"""One run of ffmpeg, turning a feed into PCM."""

import os
import re
import select
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator

from latticetag.core.errors import LatticetagError
from latticetag.core.speech import Seconds
from latticetag.streams.audio.feeds import STDIN, Feed
from latticetag.streams.audio.pcm import BYTES_PER_SECOND, SAMPLE_RATE, duration

STALL: Seconds = 20.0

# Without `file`, a remote playlist cannot make ffmpeg read this machine's files.
_REMOTE_PROTOCOLS = "http,https,httpproxy,tls,tcp,udp,rtp,rtmp,rtmps,srt,crypto"
_LENGTH = re.compile(r"\[info\] +Duration: (\d+):(\d+):([\d.]+)")
_ERROR = re.compile(r"\[(?:error|fatal)\] (.*)")


class AudioError(LatticetagError):
    """A feed cannot be read."""


def require_ffmpeg() -> None:
    if not shutil.which("ffmpeg"):
        raise AudioError("ffmpeg is not on PATH: install it, as with `apt install ffmpeg`")


class Connection:
    """After `chunks` has ended, the attributes say how it went."""

    def __init__(self, feed: Feed, stopping: threading.Event, stall: Seconds = STALL) -> None:
        self.heard: Seconds = 0.0
        self.first_heard_at: Seconds = 0.0
        """Since the Unix epoch."""
        self.problem: str | None = None
        """The last thing that went wrong. It never holds the feed's URL."""
        self.failed = False
        self.length: Seconds | None = None
        """What a recording states. A live stream has none."""
        self._feed, self._stopping, self._stall = feed, stopping, stall

    def chunks(self) -> Iterator[bytes]:
        with subprocess.Popen(
            _command(self._feed),
            stdin=None if self._feed.source == STDIN else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,  # Ctrl-C is ours to handle
        ) as ffmpeg:
            assert ffmpeg.stdout and ffmpeg.stderr
            log = threading.Thread(target=self._read_log, args=[ffmpeg.stderr], daemon=True)
            log.start()
            try:
                yield from self._read_audio(ffmpeg.stdout.fileno())
                if not (self.failed or self._stopping.is_set()):
                    self.failed = ffmpeg.wait() != 0
            finally:
                ffmpeg.kill()
                log.join()

    def _read_audio(self, pipe: int) -> Iterator[bytes]:
        waiting_since = time.monotonic()
        while not self._stopping.is_set():
            if select.select([pipe], [], [], 0.2)[0]:
                if not (chunk := os.read(pipe, BYTES_PER_SECOND)):
                    return
                self.first_heard_at = self.first_heard_at or time.time()
                self.heard += duration(chunk)
                yield chunk
                waiting_since = time.monotonic()
            elif self._feed.is_remote and time.monotonic() - waiting_since > self._stall:
                self.failed, self.problem = True, f"no audio for {self._stall:g} s"
                return

    def _read_log(self, log: Iterator[bytes]) -> None:
        for line in (raw.decode(errors="replace").strip() for raw in log):
            if length := _LENGTH.match(line):
                self.length = int(length[1]) * 3600 + int(length[2]) * 60 + float(length[3])
            elif error := _ERROR.search(line):
                self.problem = _cause(error[1])


def _cause(message: str) -> str:
    """ffmpeg writes "URL: cause". URLs carry passwords and keys in any part, so none is kept."""
    return re.sub(r"\S*://\S*", "the stream", message.rpartition(": ")[2]).rstrip(".")


def _command(feed: Feed) -> list[str]:
    command = ["ffmpeg", "-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info"]
    if feed.is_remote:
        command += ["-protocol_whitelist", _REMOTE_PROTOCOLS]
    # Gaps in the timestamps become silence, so that later times stay true.
    resample = f"aresample={SAMPLE_RATE}:async=1:first_pts=0"
    output = ["-vn", "-af", resample, "-ac", "1", "-f", "s16le", "pipe:1"]
    return [*command, "-i", feed.source, *output]
