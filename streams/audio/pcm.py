"""The one form that audio takes here: 16 kHz, mono, signed 16-bit."""

from latticetag.core.speech import Seconds

SAMPLE_RATE = 16_000
BYTES_PER_SECOND = 2 * SAMPLE_RATE


def duration(pcm: bytes | bytearray) -> Seconds:
    return len(pcm) / BYTES_PER_SECOND
