"""Finds the formats, so that adding one is adding a module."""

import importlib
import pkgutil
from functools import cache
from types import ModuleType

from latticetag.core.readers import formats, json_formats
from latticetag.core.readers.options import OptionError


@cache
def modules(package: ModuleType) -> dict[str, ModuleType]:
    """By name, in the order to try them: those marked GENERIC go last."""
    found = {
        name.replace("_", "-"): importlib.import_module(f"{package.__name__}.{name}")
        for _, name, _ in pkgutil.iter_modules(package.__path__)
    }
    return dict(sorted(found.items(), key=lambda item: hasattr(item[1], "GENERIC")))


def format_named(name: str) -> ModuleType:
    if name in modules(json_formats):
        return modules(formats)["json"]
    if name not in modules(formats):
        names = ", ".join(sorted([*modules(formats), *modules(json_formats), "table"]))
        raise OptionError(f"--format: expected one of {names}, got {name!r}")
    return modules(formats)[name]
