"""Kaldi, as a peer."""

import gzip
import resource
import subprocess
from itertools import cycle, islice

from benchmarks.corpora import ACOUSTIC_SCALE
from tools.programs import program


def child_seconds(command, **options):
    """The CPU time of a command, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*map(str, command)], check=True, capture_output=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def kaldi(name, *arguments):
    return child_seconds([program(name, package="kaldi"), *arguments])


def consensus(archive, words, scale):
    """CPU seconds of lattice-mbr-decode, and its transcripts."""
    seconds, printed = kaldi(
        "lattice-mbr-decode", f"--acoustic-scale={scale}", f"ark:{archive}", "ark,t:-"
    )
    lines = printed.decode().splitlines()
    return seconds, [" ".join(words[int(n)] for n in line.split()[1:]) for line in lines]


def binary_archive(corpus, part, folder):
    """The corpus's lattices as Kaldi reads them fastest; their words; and their acoustic scale."""
    text, binary = folder / f"{corpus.name}.txt", folder / f"{corpus.name}.ark"
    if corpus.archive(part):
        text.write_bytes(gzip.decompress(corpus.archive(part).read_bytes()))
        words, scale = corpus.options.symbols, ACOUSTIC_SCALE
    else:
        numbers = {"": 0}
        text.write_text("".join(_as_text(row.segment, numbers) for row in corpus.rows(part)))
        words, scale = list(numbers), 1.0
    kaldi("lattice-copy", f"ark:{text}", f"ark:{binary}")
    return binary, words, scale


def long_text_archive(corpus, count, path):
    """The dev and test lattices over and over, under new keys, which it returns."""
    texts = (gzip.decompress(corpus.archive(part).read_bytes()) for part in ("dev", "test"))
    entries, keys = [entry for text in texts for entry in text.strip().split(b"\n\n")], []
    with path.open("wb") as file:
        for number, entry in enumerate(islice(cycle(entries), count)):
            file.write(b"%d-%s\n\n" % (number, entry))
            keys.append(f"{number}-{entry.split(maxsplit=1)[0].decode()}")
    return keys


def _as_text(segment, numbers):
    """With a transition id for each 10 ms, from which Kaldi takes its times."""
    lattice, lines = segment.content, []
    frames = (lattice.times * 100).round().astype(int)
    for source, target, word, score in zip(
        lattice.source, lattice.target, lattice.word, lattice.score, strict=True
    ):
        number = numbers.setdefault(lattice.words[word], len(numbers))
        ids = "_".join("1" * (frames[target] - frames[source]))
        lines.append((source != lattice.start_node, f"{source} {target} {number} {-score},0,{ids}"))
    return "\n".join([segment.id, *(line for _, line in sorted(lines)), f"{lattice.end_node}\n\n"])
