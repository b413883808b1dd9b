"""Reading typed fields from a msgpack map that anyone may have written."""

from typing import Any, TypeVar

import msgpack
import numpy as np
from numpy.typing import NDArray

from latticetag.core.errors import InputError
from latticetag.core.speech import limits

MAX_EVENT_BYTES = 6_000_000
MAX_FIELDS = 64

Fields = dict[str, Any]
Value = TypeVar("Value")
Number = TypeVar("Number", np.int32, np.float32)


def unpack(data: bytes | None, version: int) -> Fields:
    """The map in `data`, which must say that it has this version."""
    if not data:
        raise InputError("event: the value is empty")
    limits.check_size("bytes in event", data, MAX_EVENT_BYTES)
    try:
        fields = msgpack.unpackb(data, max_array_len=limits.MAX_ARCS + 1, max_map_len=MAX_FIELDS)
    except (ValueError, msgpack.UnpackException) as error:
        cause = str(error) or type(error).__name__
        raise InputError(f"event: not a msgpack value within the limits ({cause})") from None
    if type(fields) is not dict:
        raise InputError(f"event: expected a map, got {type(fields).__name__}")
    if (found := required(fields, "version", int)) != version:
        raise InputError(f"version: expected {version}, got {found}")
    return fields


def pack(fields: Fields, version: int) -> bytes:
    data: bytes = msgpack.packb({"version": version, **fields})
    limits.check_size("bytes in event", data, MAX_EVENT_BYTES)
    return data


def optional(fields: Fields, name: str, kind: type[Value]) -> Value | None:
    value = fields.get(name)
    if kind is float and type(value) is int:
        value = float(value)
    if value is not None and type(value) is not kind:
        raise InputError(f"{name}: expected {kind.__name__}, got {type(value).__name__}")
    return value


def required(fields: Fields, name: str, kind: type[Value]) -> Value:
    value = optional(fields, name, kind)
    if value is None:
        raise InputError(f"{name}: is missing")
    return value


def strings(fields: Fields, name: str) -> list[str]:
    values: list[str] = required(fields, name, list)
    try:
        joined = "".join(values)
    except TypeError:
        raise InputError(f"{name}: expected a list of strings") from None
    limits.check_size(f"characters in {name}", joined, limits.MAX_TEXT_LENGTH)
    return values


def column(fields: Fields, name: str, dtype: type[Number]) -> NDArray[Number]:
    """Packed little-endian 32-bit values, or a plain array."""
    value = fields.get(name)
    if type(value) is list:
        value = _packed(name, value, dtype)
    if type(value) is not bytes or len(value) % 4:
        raise InputError(f"{name}: expected an array, or packed {np.dtype(dtype)} values")
    return np.frombuffer(value, dtype)


def _packed(name: str, values: list[Any], dtype: type[Number]) -> bytes:
    if set(map(type, values)) <= ({int} if dtype is np.int32 else {int, float}):
        try:
            with np.errstate(over="raise"):
                return np.array(values, dtype).tobytes()
        except ArithmeticError:
            pass
    raise InputError(f"{name}: expected numbers that fit {np.dtype(dtype)}")
