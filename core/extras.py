"""Importing what only an optional extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from latticetag.core.errors import LatticetagError


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f"install latticetag with its `{extra}` or `all` extra"
        raise LatticetagError(f"{feature} needs {error.name}: {remedy}") from None
