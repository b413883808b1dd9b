"""Segments and examples from files, pipes and tables."""

from latticetag.streams.files.airing import on_air
from latticetag.streams.files.reading import Row, read_examples, read_rows, read_segments

__all__ = ["Row", "on_air", "read_examples", "read_rows", "read_segments"]
