"""Recognisers' output, in any format, as segments. Only lattices need Numba."""

from latticetag.core.readers.ctc import from_ctc
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.reading import read, read_result
from latticetag.core.readers.records import InputWarning
from latticetag.core.readers.symbols import read_symbols

__all__ = ["InputWarning", "ReadOptions", "from_ctc", "read", "read_result", "read_symbols"]
