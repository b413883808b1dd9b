"""Paths as sources of records. The path "-" is standard input."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from latticetag.core.errors import InputError
from latticetag.core.readers.source import Source

FilePath = str | os.PathLike[str]
Item = TypeVar("Item")

STDIN = "stdin"


def from_file(
    path: FilePath, find: Callable[[Source], Iterator[Item]]
) -> Iterator[Item | InputError]:
    """Whatever `find` yields. A file that cannot be read is one more error."""
    name = STDIN if path == "-" or path == Path("-") else os.fspath(path)
    try:
        if name is STDIN:
            yield from find(Source(sys.stdin.buffer, name))
        elif "\0" in name:
            raise InputError("not the name of a file")
        else:
            with Path(path).open("rb") as stream:
                yield from find(Source(stream, name))
    except OSError as error:
        yield InputError(f"{name}: {error.strerror}")
    except InputError as error:
        yield error.within(name)
