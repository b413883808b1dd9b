"""Speed beside the peers, on one core each. Times are CPU time, the median of a few turns."""

import os
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import msgpack
from threadpoolctl import threadpool_limits

from benchmarks import kaldi
from benchmarks.accuracy import corpora, default_model
from benchmarks.corpora import ACOUSTIC_SCALE
from benchmarks.index import index, index_libraries
from benchmarks.kafka import worker_cpu_per_event
from benchmarks.peers import Peer
from benchmarks.running import run_parts, settle_heap, show
from benchmarks.scaling import scaling
from latticetag.core import Channel, Example, Model, Pipeline
from latticetag.core.model import warm_up
from latticetag.core.wire.events import decode_segment, encode_segment
from latticetag.streams.demo import SAMPLE

TURNS = 3
ARCHIVE_LATTICES = 5000
TRAINING_EXAMPLES = 20_000
LATTICETAG = (sys.executable, "-m", "latticetag.streams.cli")


def seconds(work):
    settle_heap()
    started = time.process_time()
    work()
    return time.process_time() - started


@cache
def peer_pipeline(corpus, part):
    """A function that times it, per lattice: Kaldi's consensus, then the SVM on the whole batch."""
    peer, folder = Peer(corpus.units).fit(corpus.transcribed), TemporaryDirectory()
    archive = kaldi.binary_archive(corpus, part, Path(folder.name))

    def timed(kept_alive=folder):
        decoding, transcripts = kaldi.consensus(*archive)
        return (decoding + seconds(lambda: peer.predict(transcripts))) / len(transcripts)

    return timed


def show_ratio(name, ours, theirs, unit="ms"):
    scale = 1000 if unit == "ms" else 1
    times = (f"{scale * each:.3f} {unit}" for each in (ours, theirs))
    show(name, *times, f"{theirs / ours:.2f} times the peer's rate")


def in_process(arguments):
    """Event bytes to label bytes, one event at a time: ours, then the peer pipeline's."""
    for corpus in corpora(arguments.corpora):
        pipeline = Pipeline(default_model(corpus))
        events = [encode_segment(row.segment) for row in corpus.running_order(arguments.on)]

        def play(channel, events=events, pipeline=pipeline):
            for event in events:
                msgpack.packb(pipeline.process(decode_segment(event), channel).label.to_record())

        play(Channel("warm-up"))
        turns = [
            (
                median(seconds(lambda: play(None)) for _ in range(TURNS)) / len(events),
                median(seconds(lambda: play(Channel("c"))) for _ in range(TURNS)) / len(events),
                peer_pipeline(corpus, arguments.on)(),
            )
            for _ in range(TURNS)
        ]
        alone, in_context, peer = map(median, zip(*turns, strict=True))
        show_ratio(f"{corpus.name}, judged alone", alone, peer)
        show_ratio(f"{corpus.name}, in context", in_context, peer)


def through_kafka(arguments):
    """Worker CPU per event on a backlog, then the peer pipeline's offline."""
    for corpus in corpora(arguments.corpora):
        ours = worker_cpu_per_event(corpus.folder, default_model(corpus))
        show_ratio(corpus.name, ours, peer_pipeline(corpus, "test")())


def tag_command(arguments):
    """`tag` on a text archive, start-up included, then lattice-mbr-decode alone."""
    corpus = corpora(arguments.corpora)[1]
    with TemporaryDirectory() as folder:
        archive, model = Path(folder) / "lattices.txt", Path(folder) / "model"
        kaldi.long_text_archive(corpus, ARCHIVE_LATTICES, archive)
        default_model(corpus).save(model)
        options = ("--symbols", corpus.folder / "words.txt", "--acoustic-scale", ACOUSTIC_SCALE)
        command = (*LATTICETAG, "tag", "--model", model, archive, *options)
        ours, printed = kaldi.child_seconds(command)
        assert len(printed.splitlines()) == ARCHIVE_LATTICES
        theirs, _ = kaldi.consensus(archive, corpus.options.symbols, ACOUSTIC_SCALE)
        show_ratio(corpus.name, ours, theirs, unit="s")
        one, two = (wall_seconds((*command, "--processes", count), 1) for count in (1, 2))
        show("two processes", f"{two:.1f} s against {one:.1f} s elapsed", f"{one / two:.2f} times")


def commands(arguments):
    """CPU seconds of each file command on 300 Mandarin lattices, and on ten times as many."""
    corpus = corpora(arguments.corpora)[1]
    options = ("--symbols", corpus.folder / "words.txt", "--acoustic-scale", ACOUSTIC_SCALE)
    with TemporaryDirectory() as folder:
        archive, table, model = (Path(folder) / name for name in ("lat.txt", "rows.tsv", "model"))
        rows, times = (table, "--lattices", archive), {}
        runs = {
            "train": ("train", *rows, "--units", "pinyin", "-o", model),
            "tag --channel": ("tag", "--model", model, "--channel", "c", archive),
            "inspect --json": ("inspect", "--json", archive),
            "evaluate": ("evaluate", "--model", model, *rows),
        }
        for count in (300, 3000):
            keys = kaldi.long_text_archive(corpus, count, archive)
            table.write_text("id\tlabel\n" + "".join(f"{k}\t{n % 6}\n" for n, k in enumerate(keys)))
            for name, run in runs.items():
                taken, _ = kaldi.child_seconds((*LATTICETAG, *run, *options))
                times.setdefault(name, []).append(taken)
    for name, (usual, large) in times.items():
        show(name, usual, large)


def training(arguments):
    """From texts in memory: ours, then tf-idf and the linear SVM. Under 0.5 misses the aim."""
    warm_up()
    for corpus in corpora(arguments.corpora):
        examples = corpus.transcribed[:TRAINING_EXAMPLES]
        if corpus.units == "words":
            pieces = [
                replace(each, content=" ".join(words[first : first + 20]))
                for each in examples
                for words in [each.content.split()]
                for first in range(0, len(words), 20)
            ]
            examples = [Example(str(n), e.label, e.content) for n, e in enumerate(pieces)]
            examples = examples[:TRAINING_EXAMPLES]
        ours = seconds(lambda e=examples, c=corpus: Model.train(e, c.recipe()))
        theirs = seconds(lambda e=examples, c=corpus: Peer(c.units).fit(e))
        show_ratio(f"{corpus.name}, {len(examples):,} examples", ours, theirs, unit="s")


def wall_seconds(command, turns=5, **options):
    def once():
        started = time.monotonic()
        kaldi.child_seconds(command, **options)
        return time.monotonic() - started

    return median(once() for _ in range(turns))


def start_up(arguments):
    """Seconds elapsed."""
    show("--help", f"{wall_seconds((*LATTICETAG, '--help')):.2f}")
    with TemporaryDirectory() as folder:
        for corpus in corpora(arguments.corpora):
            default_model(corpus).save(model := Path(folder) / corpus.name)
            one = next(
                (corpus.folder / ("dev" if corpus.units == "words" else "dev-slf")).iterdir()
            )
            tag = (*LATTICETAG, "tag", "--model", model, one)
            show(f"tag one file, {corpus.name}", f"{wall_seconds(tag):.2f}")
        cold = {"env": os.environ | {"NUMBA_CACHE_DIR": folder}}
        train = (*LATTICETAG, "train", SAMPLE / "examples.tsv", "-o", model)
        first = (wall_seconds(command, 1, **cold) for command in (train, (*tag, "--channel", "c")))
        show("first train and tag, compiling", sum(first))


if __name__ == "__main__":
    with threadpool_limits(1):
        interfaces = [in_process, through_kafka, tag_command, start_up]
        run_parts(__doc__, [training, *interfaces, commands, scaling, index, index_libraries])
