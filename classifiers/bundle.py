"""Fitted values as bytes: plain arrays in safetensors beside a JSON manifest, never a pickle.

A fitted value is a dataclass whose fields are arrays, JSON values, `None`, other such dataclasses, or tuples and
string-keyed dicts of these. Fields with `init=False` are derived, and left for `__post_init__` to rebuild.
A dict of several classes is `Annotated` with the class of each name; a name that is no longer known is left out.
"""

import dataclasses
import hashlib
import json
import zlib
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

T = TypeVar("T")
_MANIFEST = "manifest"
_ARRAY = "$array"
_CHECKSUM_BYTES = 32


class BundleError(ValueError):
    """The bytes are damaged, or describe another shape of model."""


def dumps(value: object) -> bytes:
    arrays: dict[str, NDArray[Any]] = {}
    manifest = json.dumps(_flatten(value, arrays)).encode()
    body = zlib.compress(safetensors.numpy.save({**arrays, _MANIFEST: np.frombuffer(manifest, np.uint8)}), 3)
    return hashlib.sha256(body).digest() + body


def is_whole(data: bytes) -> bool:
    return hashlib.sha256(data[_CHECKSUM_BYTES:]).digest() == data[:_CHECKSUM_BYTES]


def loads(data: bytes, shape: type[T]) -> T:
    if not is_whole(data):
        raise BundleError("The model bundle is damaged: its checksum does not match.")
    arrays = safetensors.numpy.load(zlib.decompress(data[_CHECKSUM_BYTES:]))
    try:
        return cast(T, _rebuild(json.loads(arrays[_MANIFEST].tobytes()), shape, arrays))
    except (KeyError, TypeError) as error:
        raise BundleError(f"The model bundle does not describe a {shape.__name__} of this version.") from error


def size_in_memory(value: object) -> int:
    """The bytes of its arrays, derived ones included. A sparse table takes many times its stored size."""
    tables = (array for array in _arrays_in(value) if array.flags.forc)  # a column is counted with its table
    return sum({table.ctypes.data: table.nbytes for table in tables}.values())


def _arrays_in(value: object) -> Iterator[NDArray[Any]]:
    if isinstance(value, np.ndarray):
        yield value
    elif dataclasses.is_dataclass(value):
        yield from _arrays_in([getattr(value, f.name) for f in dataclasses.fields(value)])
    elif isinstance(value, dict | tuple | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _arrays_in(part)


def _flatten(value: object, arrays: dict[str, NDArray[Any]]) -> object:
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = np.ascontiguousarray(value)  # safetensors scrambles a transposed array
        return {_ARRAY: name}
    if isinstance(value, np.generic):
        return value.item()
    if dataclasses.is_dataclass(value):
        return {f.name: _flatten(getattr(value, f.name), arrays) for f in dataclasses.fields(value) if f.init}
    if isinstance(value, dict):
        return {key: _flatten(part, arrays) for key, part in value.items()}
    if isinstance(value, tuple | list):
        return [_flatten(part, arrays) for part in value]
    return value


def _rebuild(value: Any, shape: Any, arrays: dict[str, NDArray[Any]]) -> Any:
    if not isinstance(value, dict | list) or shape is Any:
        return value
    if get_origin(shape) in (Union, UnionType):
        shape = next(option for option in get_args(shape) if option is not NoneType)
    parts = get_args(shape)
    if isinstance(value, list):
        shapes = parts if len(parts) == len(value) and ... not in parts else parts[:1] * len(value)
        rebuilt = [_rebuild(part, inner, arrays) for part, inner in zip(value, shapes, strict=True)]
        return tuple(rebuilt) if get_origin(shape) is tuple else rebuilt
    if isinstance(shape, type) and dataclasses.is_dataclass(shape):
        hints = get_type_hints(shape, include_extras=True)
        return shape(**{name: _rebuild(part, hints[name], arrays) for name, part in value.items()})
    if get_origin(shape) is Annotated:
        return {name: _rebuild(part, parts[1][name], arrays) for name, part in value.items() if name in parts[1]}
    if get_origin(shape) is dict:
        return {key: _rebuild(part, parts[1], arrays) for key, part in value.items()}
    return arrays[value[_ARRAY]]
