"""Cells that stay text when a spreadsheet opens them."""

from latticetag.streams.cli.output import printable


def inert(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if not isinstance(value, str):
        return value
    text = printable(" ".join(value.split()))
    # A spreadsheet may split a line at any of these, whichever we wrote between the cells.
    for separator in ",;":
        for sign in "=+-@":
            text = text.replace(separator + sign, f"{separator}'{sign}")
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
