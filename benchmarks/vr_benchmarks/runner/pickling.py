"""Copies and digests of live objects: the classes and functions of a notebook or a script."""

import io
import sys
from contextlib import ExitStack, suppress
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
from pydantic import BaseModel

from vr_benchmarks.storage.fingerprints import bytes_digest
from vr_envs.errors import InputError
from vr_envs.inputs.libraries import is_users_package


def dumps(value: Any) -> bytes:
    """Code that can be imported goes by its name, and other code whole."""
    return _pickled(_CopyingPickler, value)


def object_digest(value: Any) -> str:
    """Code that cannot be imported counts by its bytecode and the values that it refers to."""
    return bytes_digest(_pickled(_DescribingPickler, value))


def is_plain(value: Any) -> bool:
    """Whether a value is data, and holds no code."""
    if isinstance(value, list | tuple):
        return all(map(is_plain, value))
    if isinstance(value, dict):
        return all(map(is_plain, value.values()))
    return value is None or isinstance(value, str | int | float | Path | np.ndarray | np.generic)


def _pickled(kind: type["_CopyingPickler"], value: Any) -> bytes:
    with ExitStack() as cleanup:
        try:
            kind(stream := io.BytesIO(), cleanup).dump(value)
        except Exception as error:
            raise InputError(f"cannot pickle {value!r}: {error}") from error
    return stream.getvalue()


class _CopyingPickler(cloudpickle.Pickler):
    def __init__(self, stream: io.BytesIO, cleanup: ExitStack) -> None:
        super().__init__(stream)
        self._cleanup = cleanup

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType | ModuleType):
            self._send_whole_unless_found(value)
        reduced = super().reducer_override(value)
        if isinstance(value, type) and isinstance(reduced, tuple) and len(reduced) > 2:
            # With its tracking id, a class would unpickle to the original, on its stale bases.
            make, (*parts, _, extra), *rest = reduced
            return make, (*parts, None, extra), *rest
        return reduced

    def _send_whole_unless_found(self, value: Any) -> None:
        name = value.__name__ if isinstance(value, ModuleType) else value.__module__
        package = str(name).partition(".")[0]
        if is_users_package(package) and not _goes_whole(package) and not _is_found(package):
            cloudpickle.register_pickle_by_value(sys.modules[package])
            self._cleanup.callback(cloudpickle.unregister_pickle_by_value, sys.modules[package])


class _DescribingPickler(_CopyingPickler):
    """Writes a stream that is only hashed, free of what differs from one process to the next."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return tuple, ((value.co_code, value.co_consts, value.co_names),)
        if isinstance(value, type) and not _is_importable(value):
            return dict, (), (value.__name__, value.__bases__, _members(value))
        reduced = super().reducer_override(value)
        if isinstance(value, FunctionType) and isinstance(reduced, tuple):
            make, (code, _, *parts), *rest = reduced  # less the path of the script that it is in
            return make, (code, None, *parts), *rest
        return reduced

    def persistent_id(self, value: Any) -> str | None:
        """A set's order differs in each process."""
        is_set = type(value) in (set, frozenset) and is_plain(list(value))
        return repr(sorted(map(repr, value))) if is_set else None


def _goes_whole(package: str) -> bool:
    return package in cloudpickle.list_registry_pickle_by_value()


def _is_found(package: str) -> bool:
    """Whether a new import of this name would read the file that the module came from."""
    specs = (finder.find_spec(package, None) for finder in sys.meta_path)
    spec = next(filter(None, specs), None)
    return spec is not None and spec.origin == getattr(sys.modules[package], "__file__", None)


def _is_importable(cls: type) -> bool:
    package = cls.__module__.partition(".")[0]
    if package == "__main__" or (is_users_package(package) and not _is_found(package)):
        return False
    with suppress(AttributeError):
        return attrgetter(cls.__qualname__)(sys.modules.get(cls.__module__)) is cls
    return False


def _members(cls: type) -> Any:
    if issubclass(cls, BaseModel):
        return repr(cls.model_fields)
    bookkeeping = ("__dict__", "__weakref__", "__slotnames__", "_abc_impl")
    return {name: member for name, member in vars(cls).items() if name not in bookkeeping}
