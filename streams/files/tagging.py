"""Labels for the records of files."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from latticetag.core.errors import InputError
from latticetag.core.model.model import Model
from latticetag.core.pipeline import Pipeline
from latticetag.core.readers.records import Record, applied, load
from latticetag.core.results import Label, Story
from latticetag.core.speech import Seconds, Segment, limits
from latticetag.core.stories import Channel
from latticetag.streams.files.airing import on_air
from latticetag.streams.files.packing import pack_segment, unpack_segment
from latticetag.streams.files.processes import TEXT, Codec, in_processes
from latticetag.streams.files.reading import sound


def tag_alone(
    records: Iterator[Record],
    model: Model,
    aired_at: Seconds | None,
    processes: int,
    render: Callable[[Label], str],
) -> Iterator[str | InputError]:
    """Each label as text, which is rendered where the label is made."""

    def tag(segment: Segment) -> str:
        if aired_at is not None:
            segment = replace(segment, aired_at=aired_at + segment.start)
        return render(model.tag(segment))

    return in_processes(lambda record: applied(tag, record), records, processes, TEXT)


def tag_channel(
    records: Iterator[Record],
    model: Model,
    aired_at: Seconds | None,
    processes: int,
    name: str,
    on_error: Callable[[InputError], None],
) -> Iterator[Label | Story]:
    """Each label depends on those before it, so other processes can only do the parsing."""
    limits.check_name("--channel", name)
    pipeline, channel = Pipeline(model), Channel(name)
    segments = in_processes(load, records, processes, Codec(pack_segment, unpack_segment))
    for segment in on_air(sound(segments, on_error), name, aired_at):
        outcome = applied(lambda aired: pipeline.process(aired, channel), segment)
        if isinstance(outcome, InputError):
            on_error(outcome)
        else:
            yield outcome.label
            yield from outcome.stories
    yield from channel.close()
