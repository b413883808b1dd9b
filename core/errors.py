"""Errors that are the user's to fix. The command line prints them as one line."""


class LatticetagError(Exception):
    """Root of every error that latticetag raises on purpose."""


class InputError(LatticetagError):
    """A record cannot be used. The message names the record, the field and what was expected."""

    def within(self, place: str) -> "InputError":
        """The same error, with the file, line or record that holds it put first."""
        return type(self)(f"{place}: {self}")


class LimitError(InputError):
    """A record is past one of the documented limits."""


class ModelError(LatticetagError):
    """A model cannot be trained, read or used."""
