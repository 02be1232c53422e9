"""Environments for wireless virtual reality. Importing this package only registers them."""

from __future__ import annotations

import pkgutil
from typing import TYPE_CHECKING, Any

from vr_envs.errors import InputError
from vr_envs.registry import ENVIRONMENTS, make_config

if TYPE_CHECKING:
    from vr_envs.traces import load_traces
    from vr_envs.views.batch import batch_env
    from vr_envs.views.multi_agent import aec_env, parallel_env

__all__ = [
    "ENVIRONMENTS",
    "InputError",
    "aec_env",
    "batch_env",
    "load_traces",
    "make_config",
    "parallel_env",
]

_ON_FIRST_USE = {
    "aec_env": "vr_envs.views.multi_agent:aec_env",
    "parallel_env": "vr_envs.views.multi_agent:parallel_env",
    "batch_env": "vr_envs.views.batch:batch_env",
    "load_traces": "vr_envs.traces:load_traces",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'vr_envs' has no attribute {name!r}")
    return pkgutil.resolve_name(_ON_FIRST_USE[name])
