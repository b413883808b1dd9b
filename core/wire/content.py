"""A lattice, network or text as fields of a map."""

import numpy as np

from latticetag.core.errors import InputError
from latticetag.core.speech import Content, Lattice, Network
from latticetag.core.wire.fields import Fields, column, optional, required, strings

KINDS = ("lattice", "network", "text")


def content_fields(content: Content) -> Fields:
    """One field, named for the kind of content, with every column packed."""
    if isinstance(content, str):
        return {"text": content}
    fields: Fields = {"words": list(content.words)}
    for name in content.__slots__:
        value = getattr(content, name)
        if isinstance(value, np.ndarray):
            fields[name] = value.tobytes()
    if isinstance(content, Network):
        return {"network": fields}
    ends = {"start_node": int(content.start_node), "end_node": int(content.end_node)}
    return {"lattice": fields | ends}


def read_content(fields: Fields) -> Content:
    kinds = [kind for kind in KINDS if fields.get(kind) is not None]
    if len(kinds) != 1:
        raise InputError(f"expected exactly one of {', '.join(KINDS)}, got {len(kinds)}")
    if kinds == ["text"]:
        return required(fields, "text", str)
    columns = required(fields, kinds[0], dict)
    try:
        return _lattice(columns) if kinds == ["lattice"] else _network(columns)
    except InputError as error:
        raise error.within(kinds[0]) from None


def _lattice(fields: Fields) -> Lattice:
    times = column(fields, "times", np.float32)
    end_node = optional(fields, "end_node", int)
    return Lattice(
        words=strings(fields, "words"),
        source=column(fields, "source", np.int32),
        target=column(fields, "target", np.int32),
        word=column(fields, "word", np.int32),
        score=column(fields, "score", np.float32),
        times=times,
        start_node=optional(fields, "start_node", int) or 0,
        end_node=len(times) - 1 if end_node is None else end_node,
        acoustic=None if fields.get("acoustic") is None else column(fields, "acoustic", np.float32),
    )


def _network(fields: Fields) -> Network:
    """Writable like every other network, or Numba would compile again."""
    return Network(
        words=strings(fields, "words"),
        offsets=column(fields, "offsets", np.int32).copy(),
        word=column(fields, "word", np.int32).copy(),
        posterior=column(fields, "posterior", np.float32).copy(),
        starts=column(fields, "starts", np.float32),
        ends=column(fields, "ends", np.float32),
    ).check()
