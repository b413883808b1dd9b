"""From parsed columns to a Lattice."""

from collections.abc import Iterable
from itertools import count

import numpy as np

from latticetag.core.arrays import Doubles, Ints
from latticetag.core.errors import InputError
from latticetag.core.readers.markers import spoken
from latticetag.core.speech import Lattice, limits

IMPOSSIBLE = -1e6  # the score of an arc with no probability: a lattice holds finite numbers only


def node_numbers(column: Doubles) -> Ints:
    if not (len(column) and column.min() >= 0 and column.max() < limits.MAX_NODES):
        raise InputError(f"expected node numbers from 0 to {limits.MAX_NODES - 1:,}")
    return column.astype(np.int32)


def assemble(
    tokens: Iterable[str],
    arcs: tuple[Ints, Ints, Ints],
    score: Doubles,
    acoustic: Doubles,
    times: Doubles,
    ends: tuple[int, int],
) -> Lattice:
    """Arcs are their sources, targets and tokens. Tokens that spell one word are merged."""
    source, target, token = arcs
    spellings = list(map(spoken, tokens))
    words = dict(zip(dict.fromkeys(spellings), count(), strict=False))
    numbers = np.fromiter(map(words.__getitem__, spellings), np.int32, len(spellings))
    return Lattice(
        words=list(words),
        source=source.astype(np.int32, copy=False),
        target=target.astype(np.int32, copy=False),
        word=numbers[token],
        score=np.maximum(score, IMPOSSIBLE).astype(np.float32),
        acoustic=np.maximum(acoustic, IMPOSSIBLE).astype(np.float32),
        times=times.astype(np.float32),
        start_node=ends[0],
        end_node=ends[1],
    )
