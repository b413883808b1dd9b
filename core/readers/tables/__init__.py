"""The table of examples, however a spreadsheet or a person saved it."""

from latticetag.core.readers.tables.rows import TableRow, is_table, read_table

__all__ = ["TableRow", "is_table", "read_table"]
