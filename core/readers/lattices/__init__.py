"""Parsing of lattices. It needs Numba, so a format imports it only once it has one to read."""
