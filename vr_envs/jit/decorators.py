"""How this project's Numba functions are compiled, cached and called.

Compiled code runs without Numba's reference counting, so it cannot allocate: callers pass every
array in, scratch space included. To debug it, set NUMBA_BOUNDSCHECK=1, which checks every index and
the arguments of bound kernels, or NUMBA_DISABLE_JIT=1, which runs it as plain Python.
"""

import pkgutil
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

from vr_envs.jit import plain
from vr_envs.jit.cache import KernelCache
from vr_envs.jit.pipelines import KernelPipeline, StagePipeline

Function = TypeVar("Function", bound=Callable[..., Any])

_NUMBA_CONFIG: Any = numba.config
_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}


def stage(function: Function) -> Function:
    """Compile a part of a kernel. It is inlined there, and runs as plain Python elsewhere."""
    if _NUMBA_CONFIG.DISABLE_JIT:
        return cast(Function, plain.interpreted(function))
    vars(function)["is_stage"] = True  # so that fingerprints look inside it
    options = {"forceinline": True, "pipeline_class": StagePipeline, **_OPTIONS}
    return cast(Function, numba.extending.register_jitable(**options)(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result on disk."""
    if _NUMBA_CONFIG.DISABLE_JIT:
        return cast(Function, plain.interpreted(function))
    compiled = numba.njit(nogil=True, pipeline_class=KernelPipeline, **_OPTIONS)(function)
    if not _NUMBA_CONFIG.DEBUGINFO_DEFAULT:  # line numbers are no part of a fingerprint
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def bind(function: Callable[..., Any], *fixed: Any, then: tuple[Any, ...] = ()) -> Any:
    """Fix a kernel's first arguments, and skip Numba's type dispatch, which costs microseconds.

    Nothing checks later arguments: they must have the dtypes and memory order of those in `then`.
    """
    if _NUMBA_CONFIG.DISABLE_JIT:
        return partial(function, *fixed)
    bound = partial(cast(Any, function).compile(_types((*fixed, *then))), *fixed)
    return partial(_call_checked, bound, _types(then)) if _NUMBA_CONFIG.BOUNDSCHECK else bound


def _types(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(numba.typeof(argument) for argument in arguments)


def _call_checked(bound: Callable[..., Any], expected: tuple[Any, ...], *arguments: Any) -> Any:
    for kind, given in zip(expected, _types(arguments), strict=True):
        if isinstance(kind, numba.types.Array) and given.copy(readonly=not kind.mutable) != kind:
            raise TypeError(f"a kernel bound to {kind} was given {given}")
    return bound(*arguments)


class BoundKernel:
    """`bind`, put off until the first call, whose arguments stand for all. It pickles."""

    def __init__(self, function: Callable[..., Any], *fixed: Any) -> None:
        self._name = f"{function.__module__}:{function.__name__}"
        self._fixed = fixed
        self.call: Callable[..., Any] = self._bind_and_call

    def __reduce__(self) -> tuple[Any, ...]:
        return _bound_kernel, (self._name, self._fixed)

    def _bind_and_call(self, *arguments: Any) -> Any:
        self.call = bind(pkgutil.resolve_name(self._name), *self._fixed, then=arguments)
        return self.call(*arguments)


def _bound_kernel(name: str, fixed: tuple[Any, ...]) -> BoundKernel:
    return BoundKernel(pkgutil.resolve_name(name), *fixed)
