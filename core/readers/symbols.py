"""Kaldi's and OpenFst's symbol tables."""

import re
from typing import BinaryIO

from latticetag.core.errors import InputError
from latticetag.core.readers.source import Source, decode

_ENTRY = re.compile(r"(\S+)[ \t]+([0-9]{1,10})", re.ASCII)


def read_symbols(stream: BinaryIO, name: str) -> dict[int, str]:
    """The word for each number, from lines of `word number`."""
    symbols: dict[int, str] = {}
    place = name
    try:
        for number, line in Source(stream, name).lines():
            place = f"{name}:{number}"
            if not (entry := _ENTRY.fullmatch(text := decode(line))):
                raise InputError(f"expected a word and its number, got {text[:40]!r}")
            word, symbol = entry[1], int(entry[2])
            if symbols.setdefault(symbol, word) != word:
                raise InputError(f"{symbol} stands for both {symbols[symbol]!r} and {word!r}")
        if not symbols:
            raise InputError("the symbol table is empty")
    except InputError as error:
        raise error.within(place) from None
    return symbols
