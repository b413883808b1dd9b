"""A tiny run through every stage, so that no real segment waits for the compiler."""

import numpy as np

from latticetag.core.index.index import SCANNED_ROWS
from latticetag.core.model.model import Model
from latticetag.core.pipeline import Pipeline
from latticetag.core.speech import Example, Lattice, Segment
from latticetag.core.stories import Channel
from latticetag.core.terms.glossary import Glossary


def rehearse() -> None:
    texts = (f"rehearsal {number % 10}" for number in range(SCANNED_ROWS + 1))
    model = Model.train(Example(str(n), text[-1], text) for n, text in enumerate(texts))
    first, score = np.zeros(1, np.int32), np.zeros(1, np.float32)
    times = np.arange(2, dtype=np.float32)
    lattice = Lattice(["seven"], first, first + 1, first, score, times, 0, 1)
    channel = Channel("rehearsal")
    Pipeline(model).process(Segment("segment", lattice), channel)
    channel.close()
    model.learn(Example("learnt", "label", lattice))
    Glossary(np.zeros(1, np.int64), first, ["rehearsal"]).look_up(0, first)
