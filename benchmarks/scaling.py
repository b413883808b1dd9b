"""How time grows when one thing is ten times as large."""

import random
import time
from dataclasses import replace

import numpy as np

from benchmarks.accuracy import corpora
from benchmarks.running import show
from latticetag.core import Channel, Lattice, Model, Pipeline, Segment
from latticetag.core.model.recipe import PRESETS

USUAL_EXAMPLES = 1500
SEGMENTS = 40


def end_to_end(lattice, copies):
    nodes = len(lattice.times)
    firsts = np.arange(copies, dtype=np.int32)[:, None] * nodes
    joins = firsts[1:, 0]
    silent = np.full(copies - 1, len(lattice.words), np.int32)
    return Lattice(
        [*lattice.words, ""],
        np.append(lattice.source + firsts, joins - nodes + lattice.end_node),
        np.append(lattice.target + firsts, joins + lattice.start_node),
        np.append(np.tile(lattice.word, copies), silent),
        np.append(np.tile(lattice.score, copies), np.zeros(copies - 1, np.float32)),
        (lattice.times + firsts / nodes * lattice.times.max()).ravel().astype(np.float32),
        lattice.start_node,
        (copies - 1) * nodes + lattice.end_node,
    )


def thickened(lattice, copies):
    columns = ("source", "target", "word", "score")
    return replace(
        lattice, acoustic=None, **{c: np.tile(getattr(lattice, c), copies) for c in columns}
    )


def tagging_seconds(model, lattices, channels=1):
    pipeline, on_air = Pipeline(model), [Channel(str(number)) for number in range(channels)]
    model.tag(lattices[0])
    started = time.process_time()
    for number, lattice in enumerate(lattices):
        pipeline.process(Segment(str(number), lattice), on_air[number % channels])
    return (time.process_time() - started) / len(lattices)


def timed_training(examples, recipe):
    started = time.process_time()
    return Model.train(examples, recipe), time.process_time() - started


def scaling(arguments):
    """Milliseconds to tag at the usual size, then the factor for ten times each thing."""
    corpus = corpora(arguments.corpora)[1]
    lattices = [row.segment.content for row in corpus.rows("dev")[:SEGMENTS]]
    lattices = [replace(each, acoustic=None) for each in lattices]
    many = random.Random(0).sample(corpus.texts, 10 * USUAL_EXAMPLES)
    usual = many[:USUAL_EXAMPLES]
    finer = [replace(each, label=f"{each.label}{n % 10}") for n, each in enumerate(usual)]
    headings = ("ms", "length", "arcs", "channels", "examples", "labels")
    show("preset", *headings, "training s", "examples", "labels")
    for preset in PRESETS:
        recipe = corpus.recipe(preset)
        Model.train(usual[:300], recipe)
        (model, fit), (larger, large_fit), (wider, wide_fit) = (
            timed_training(examples, recipe) for examples in (usual, many, finer)
        )
        tagging_seconds(model, lattices)
        base = tagging_seconds(model, lattices)
        grown = (
            tagging_seconds(model, [end_to_end(each, 10) for each in lattices]),
            tagging_seconds(model, [thickened(each, 10) for each in lattices]),
            tagging_seconds(model, lattices, channels=10),
            tagging_seconds(larger, lattices),
            tagging_seconds(wider, lattices),
        )
        factors = (each / base for each in grown)
        show(preset, f"{1000 * base:.2f}", *factors, f"{fit:.2f}", large_fit / fit, wide_fit / fit)
