"""What a kernel's machine code depends on, as one digest.

It is taken from the functions and constants in memory, as the compiler sees them. So an edit
changes only the digests of the kernels that reach it, whichever file they are in.
"""

import hashlib
import sys
from enum import Enum, EnumMeta
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np

# Kernels reach these through Numba's registries. No other module may add to those.
_CODE_GENERATORS = [
    Path(__file__).with_name(name).read_bytes()
    for name in ("decorators.py", "intrinsics.py", "lowering.py", "pipelines.py", "simd.py")
]
_TYPES: Any = numba.types
_VERSIONS = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
_NUMBA_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE")
_CONSTANTS = (Number, str, bytes, Enum, slice, range, np.dtype)


def fingerprint(function: Any, argument_types: tuple[Any, ...], processor: tuple[str, ...]) -> str:
    settings = [getattr(numba.config, name) for name in _NUMBA_SETTINGS]
    code = _Walk().function(function), [_numba_type(each) for each in argument_types]
    text = repr((code, processor, settings, _VERSIONS)).encode()
    return hashlib.sha256(b"".join([text, *_CODE_GENERATORS])).hexdigest()[:32]


def _numba_type(kind: Any) -> Any:
    """Numba's own name for a named tuple leaves out the names of its fields."""
    if isinstance(kind, _TYPES.BaseNamedTuple):
        return _name(kind.instance_class), kind.fields, [_numba_type(each) for each in kind]
    if isinstance(kind, _TYPES.BaseTuple):
        return [_numba_type(each) for each in kind]
    if isinstance(kind, _TYPES.Dispatcher):
        return _Walk().function(kind.dispatcher.py_func)
    return str(kind)


def _name(value: Any) -> tuple[str, str]:
    named = value if hasattr(value, "__name__") else type(value)
    return getattr(named, "__module__", ""), getattr(named, "__qualname__", named.__name__)


class _Walk:
    """Describes a function and all that it names, as nested lists of plain values."""

    def __init__(self) -> None:
        self._seen: dict[FunctionType, int] = {}

    def function(self, function: Any) -> Any:
        if function in self._seen:
            return self._seen[function]
        self._seen[function] = len(self._seen)
        enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
        bound = function.__defaults__, tuple((function.__kwdefaults__ or {}).items()), enclosed
        code = function.__code__
        return _name(function), self._value(bound, code.co_names), self._code(code, function)

    def _code(self, code: CodeType, owner: FunctionType) -> Any:
        names = code.co_names
        constants = [
            self._code(each, owner) if isinstance(each, CodeType) else self._value(each, names)
            for each in code.co_consts
        ]
        instructions = code.co_code, code.co_exceptiontable, code.co_varnames, code.co_argcount
        return instructions, names, constants, self._among(owner.__globals__, names)

    def _among(self, scope: dict[str, Any], names: tuple[str, ...]) -> Any:
        """Each name is followed once along a path, since modules may hold each other."""
        return [
            (name, self._value(scope[name], names[:place] + names[place + 1 :]))
            for place, name in enumerate(names)
            if name in scope
        ]

    def _value(self, value: Any, names: tuple[str, ...]) -> Any:
        """`names` are all that the code at hand could look up in a module."""
        if isinstance(value, np.ndarray | np.generic):
            return _name(type(value)), str(value.dtype), value.strides, value.shape, value.tobytes()
        if isinstance(value, _CONSTANTS):
            return repr(value)
        if isinstance(value, tuple | list):
            return self._value(type(value), names), [self._value(each, names) for each in value]
        if isinstance(value, frozenset):
            return sorted(map(repr, value))
        if isinstance(value, ModuleType):
            is_numpy = value is np  # whose contents grow as it loads its parts
            return value.__name__, None if is_numpy else self._among(vars(value), names)
        if isinstance(value, EnumMeta):
            return repr(list(value))
        if isinstance(value, type) and hasattr(value, "_fields"):
            return _name(value), value._fields, self._value(value.__new__.__defaults__, names)
        if numba.extending.is_jitted(value):
            return "kernel", self.function(value.py_func)
        return self.function(value) if getattr(value, "is_stage", False) else _name(value)
