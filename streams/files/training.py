"""Examples for training, each lattice already made into the small network that a model keeps."""

import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

from latticetag.core import Model, Recipe
from latticetag.core.errors import InputError
from latticetag.core.network import to_network
from latticetag.core.readers import InputWarning, ReadOptions
from latticetag.core.speech import Example
from latticetag.core.wire.lessons import decode_lesson, encode_lesson
from latticetag.streams.files.contents import Filled
from latticetag.streams.files.opening import FilePath
from latticetag.streams.files.processes import Codec, in_processes, usable
from latticetag.streams.files.reading import find_rows, load_row

_LESSON = Codec[Example | None](
    lambda example: encode_lesson(example) if example else b"",
    lambda data: cast(Example, decode_lesson(data)) if data else None,
)


def compact_examples(
    tables: Sequence[FilePath],
    options: ReadOptions,
    lattices: FilePath | None,
    recipe: Recipe,
    processes: int,
) -> Iterator[Example | InputError]:
    rows = find_rows(tables, options, lattices, in_order=False)
    compact = partial(_compact, Model(recipe))
    return filter(
        None, in_processes(compact, rows, usable(processes, [*tables, lattices]), _LESSON)
    )


def _compact(model: Model, filled: Filled | InputError) -> Example | InputError | None:
    if isinstance(row := load_row(filled), InputError):
        return row
    place = f"{row.table}:{row.line}"
    try:
        return model.compact(row.example())
    except InputError as error:
        refusal = error
    try:
        to_network(row.segment.content)
    except InputError:
        return refusal.within(place)
    # It is sound, so it is only silent, which is no fault of the file.
    warnings.warn(f"{place}: {refusal}, so it is passed over", InputWarning, stacklevel=2)
    return None
