"""Whatever the bytes, the decoders and the pipeline behind them raise nothing but InputError."""

import random
import struct
from collections import Counter

import msgpack
import pytest

from latticetag.core import Model, Segment
from latticetag.core.errors import InputError
from latticetag.core.network import to_network
from latticetag.core.pipeline import Pipeline
from latticetag.core.speech import Example
from latticetag.core.stories import Channel
from latticetag.core.wire.events import decode_segment, encode_segment
from latticetag.core.wire.lessons import Forget, Relabel, decode_lesson, encode_lesson
from latticetag.core.wire.results import decode_result, encode_result
from tests.streams.harness import traffic

ODD_VALUES = [
    *(None, True, "", "x" * 300, "\0", b"", b"\xff" * 8, [], [[]], [None], {}, {"a": 1}),
    *(0, -1, 1, 5, 2**31 - 1, -(2**31), 2**64 - 1, 0.5, 1e30, -3e38, 1e308, -1e308),
    *(float("nan"), float("inf"), msgpack.ExtType(1, b"x"), msgpack.Timestamp(1)),
]


def sound_events():
    plain = traffic.broadcasts(1)[0][2] | {"label": "sport", "onebest": "goal", "aired_at": 1e9}
    lattice = decode_segment(msgpack.packb(plain)).content
    others = [lattice, to_network(lattice), "rain and storm"]
    packed = [encode_segment(Segment("a", content, channel="c")) for content in others]
    return [plain, *(msgpack.unpackb(event) | {"label": "sport"} for event in packed)]


def with_an_odd_value(value, rng):
    if isinstance(value, dict) and value:
        nested = [key for key in value if isinstance(value[key], dict)]
        key = rng.choice(nested if nested and rng.random() < 0.6 else list(value))
        return value | {key: with_an_odd_value(value[key], rng)}
    if isinstance(value, list) and value and rng.random() < 0.8:
        at = rng.randrange(len(value))
        return [*value[:at], rng.choice([*ODD_VALUES, *value]), *value[at + 1 :]]
    if isinstance(value, bytes) and len(value) > 3 and rng.random() < 0.8:
        at = 4 * rng.randrange(len(value) // 4)
        number = rng.choice([struct.pack("<i", rng.randrange(-1, 12)), rng.randbytes(4)])
        return value[:at] + number + value[at + 4 :]
    return rng.choice(ODD_VALUES)


def damaged_events(number, seed):
    rng, events = random.Random(seed), sound_events()
    for _ in range(number):
        event = rng.choice(events)
        for _ in range(rng.randrange(3)):
            event = with_an_odd_value(event, rng)
        data = bytearray(msgpack.packb(event))
        if rng.random() < 0.3:
            at = rng.randrange(len(data))
            data[at : at + rng.choice([0, 1, 1, 9999])] = rng.randbytes(rng.randrange(3))
        yield bytes(data)


def tally(use, events):
    outcomes = Counter()
    for event in events:
        try:
            use(event)
            outcomes["used"] += 1
        except InputError:
            outcomes["refused"] += 1
    return outcomes


@pytest.fixture
def model():
    return Model.train(Example(*example) for example in traffic.examples())


def test_a_damaged_event_is_refused_or_gets_a_sound_label(model):
    pipeline, channel = Pipeline(model), Channel("c")

    def tag(event):
        label = pipeline.process(decode_segment(event), channel).label
        assert all(0 <= score <= 1 for score in [label.confidence, *label.scores.values()])
        for format in ("msgpack", "json"):
            assert decode_result(encode_result(label.to_record(), format)) == label.to_record()
        Channel.from_bytes(channel.to_bytes())

    assert min(tally(tag, damaged_events(8000, seed=1))[key] for key in ("used", "refused")) > 1000


def test_a_damaged_lesson_is_refused_or_can_be_learnt_and_kept(model):
    def learn(event):
        example = model.compact(decode_lesson(event, taught_at=1.0))
        model.learn(decode_lesson(encode_lesson(example)))

    assert min(tally(learn, damaged_events(3000, seed=2))[key] for key in ("used", "refused")) > 500


@pytest.mark.parametrize(
    "data", [b"\x91" * 100_000, b"\xdd\xff\xff\xff\xff", b"\xc6\xff\xff\xff\xff"]
)
def test_deep_nesting_and_false_lengths_are_refused(data):
    with pytest.raises(InputError, match="not a msgpack value"):
        decode_segment(data)


@pytest.mark.parametrize(
    "lesson", [Forget("a"), Relabel("a", "b"), Relabel("a", None), Example("a", "b", "some text")]
)
def test_lessons_survive_the_wire(lesson):
    assert decode_lesson(encode_lesson(lesson)) == lesson


def test_a_relabel_that_lacks_its_new_name_does_not_forget_the_label():
    with pytest.raises(InputError, match="to: is missing"):
        decode_lesson(msgpack.packb({"version": 1, "action": "relabel", "label": "sport"}))
