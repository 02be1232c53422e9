"""Runs, sweeps, statistics and reports. Names load on first use, to keep `vr-bench` quick."""

from importlib import import_module
from typing import Any

_HOMES = {
    "AgentSpec": "sweep",
    "Sweep": "sweep",
    "RunsFailed": "runner.failures",
    "run": "runner.running",
    "run_sweeps": "runner.running",
    "load_results": "storage.results",
    "load_run": "storage.results",
    "report": "reporting.writing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
