"""Speaks each line of the script with flite, and decodes it as `listen` would."""

import csv
import gzip
import shutil
import subprocess
import wave
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import NamedTemporaryFile

from latticetag.streams.audio.pcm import BYTES_PER_SECOND, SAMPLE_RATE
from latticetag.streams.audio.recogniser import decode
from tools.programs import program

SCRIPT = Path(__file__).with_name("script.tsv")
SAMPLE = Path(__file__).parents[2] / "streams/demo/sample"
COLUMNS = ("id", "label", "story", "text", "onebest", "lattice")
BULLETIN = ("morning-news-01", "morning-news-07", "morning-news-13")
PAUSE = bytes(BYTES_PER_SECOND)


def speak(text: str, voice: str) -> bytes:
    with NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run([program("flite"), "-voice", voice, "-t", text, "-o", file.name], check=True)
        with wave.open(file.name) as audio:
            return bytes(audio.readframes(audio.getnframes()))


def record_channel(channel: str, lines: list[dict[str, str]]) -> dict[str, bytes]:
    """Writes the channel's table and lattices, and returns each line's audio by id."""
    spoken = {}
    with (SAMPLE / f"{channel}.tsv").open("w") as table:
        print(*COLUMNS, sep="\t", file=table)
        for number, line in enumerate(lines, 1):
            name = f"{channel}-{number:02}"
            spoken[name] = speak(line["text"], line["voice"])
            decoded = decode(spoken[name])
            if decoded.slf is None:
                raise SystemExit(f"{name}: the decoder heard nothing")
            lattice = f"lattices/{name}.slf.gz"
            (SAMPLE / lattice).write_bytes(gzip.compress(decoded.slf, mtime=0))
            story = f"{channel}-{line['story']}"
            row = (name, line["label"], story, line["text"], decoded.onebest, lattice)
            print(*row, sep="\t", file=table)
    return spoken


def write_mp3(pcm: bytes, path: Path) -> None:
    raw = ["-f", "s16le", "-ar", str(SAMPLE_RATE), "-ac", "1", "-i", "pipe:0"]
    command = [str(program("ffmpeg")), "-v", "error", "-y", *raw, "-b:a", "40k", str(path)]
    subprocess.run(command, input=pcm, check=True)


def main() -> None:
    shutil.rmtree(SAMPLE / "lattices", ignore_errors=True)
    (SAMPLE / "lattices").mkdir()
    spoken: dict[str, bytes] = {}
    with SCRIPT.open(newline="") as script:
        lines = csv.DictReader(script, delimiter="\t")
        for channel, its_lines in groupby(lines, itemgetter("channel")):
            spoken |= record_channel(channel, list(its_lines))
    write_mp3(PAUSE.join(spoken[name] for name in BULLETIN), SAMPLE / "bulletin.mp3")


main()
