import subprocess
import sys
from dataclasses import replace

from latticetag.core import Segment
from latticetag.core.wire.events import encode_segment
from latticetag.streams.demo import SAMPLE
from latticetag.streams.files import read_rows

PROGRAM = """
import gc, sys
from pathlib import Path
from numba.core.dispatcher import Dispatcher
from latticetag.core import Channel, Example, Model, Pipeline
from latticetag.core.model import warm_up
from latticetag.core.wire.events import decode_segment

def kernels():
    found = (each for each in gc.get_objects() if issubclass(type(each), Dispatcher))
    return {(each.__name__, signature) for each in found for signature in each.signatures}

warm_up()
rehearsed = kernels()
model, channel = Model.load(sys.argv[1]), Channel("one")
for path in sys.argv[2:]:
    segment = decode_segment(Path(path).read_bytes())
    assert Pipeline(model).process(segment, channel).label.evidence
    model.learn(Example(segment.id, "new", segment.content))
    assert model.tag(segment.content).label == "new"
    model.forget(segment.id)
assert kernels() == rehearsed, kernels() - rehearsed
"""


def test_after_a_warm_up_no_event_waits_for_the_compiler(tmp_path, sample_model):
    lattice = next(iter(read_rows([SAMPLE / "morning-news.tsv"]))).segment
    text = Segment("text", "the striker scored twice in the cup final")
    events = [tmp_path / "lattice", tmp_path / "text"]
    for path, segment in zip(events, (lattice, text), strict=True):
        path.write_bytes(encode_segment(replace(segment, channel="one")))
    command = [sys.executable, "-c", PROGRAM, sample_model, *events]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
