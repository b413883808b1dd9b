"""PocketSphinx, with the US English models that it ships."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketsphinx import Decoder

from latticetag.streams.audio.pcm import SAMPLE_RATE


@dataclass(frozen=True, slots=True)
class Decoded:
    onebest: str
    slf: bytes | None
    """The lattice, in HTK's format. None if the decoder found no path."""


def decode(pcm: bytes) -> Decoded:
    """The result depends on this clip alone. Not thread-safe: each process has one decoder."""
    decoder = _decoder()
    decoder.reinit_feat()  # forgets the last clip's noise, which may be another channel's
    decoder.start_utt()
    decoder.process_raw(pcm, full_utt=True)
    decoder.end_utt()
    best = decoder.hyp()  # also computes the posteriors that the lattice is written with
    lattice = decoder.get_lattice()
    if best is None or lattice is None:
        return Decoded("", None)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "clip.slf"
        lattice.write_htk(str(path))
        return Decoded(best.hypstr, path.read_bytes())


@cache
def _decoder() -> Decoder:
    # One pass with capped beams: noise cannot make decoding slower than the broadcast.
    return Decoder(samprate=SAMPLE_RATE, fwdflat=False, maxhmmpf=5000, maxwpf=7, loglevel="FATAL")
