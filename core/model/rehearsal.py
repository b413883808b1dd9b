"""A tiny run through every stage, so that no real segment waits for the compiler."""

import numpy as np

from latticetag.core.index.index import SCANNED_ROWS
from latticetag.core.model.model import Model
from latticetag.core.pipeline import Pipeline
from latticetag.core.speech import Example, Lattice, Segment
from latticetag.core.stories import Channel
from latticetag.core.terms.glossary import Glossary


def rehearse() -> None:
    texts = (f"rehearsal {number}" for number in range(SCANNED_ROWS + 1))
    model = Model.train(Example(text, text[-1], text) for text in texts)
    model.learn(Example("learnt", "label", "rehearsal"))
    first, score = np.zeros(1, np.int32), np.zeros(1, np.float32)
    times = np.arange(2, dtype=np.float32)
    lattice = Lattice(["rehearsal"], first, first + 1, first, score, times, 0, 1)
    channel = Channel("rehearsal")
    Pipeline(model).process(Segment("segment", lattice), channel)
    channel.close()
    Glossary(np.zeros(1, np.int64), first, ["rehearsal"]).look_up(0, first)
