"""The rows that `vr-bench list` and the manual's tables share."""

from collections.abc import Iterable
from typing import Any

import vr_envs

SETTING_HEADER = ("name", "default", "unit", "meaning")
FEATURE_HEADER = ("feature", "slice", "one for each", "meaning")


def setting_rows(table: Iterable[tuple[str, Any, str, str]]) -> list[tuple[str, ...]]:
    from vr_benchmarks.reporting.markup import shown_value

    return [(name, shown_value(default), unit, text) for name, default, unit, text in table]


def feature_rows(env_id: str) -> list[tuple[str, ...]]:
    """The features of an SBS's observation, at the default settings."""
    rows: list[tuple[str, ...]] = []
    for name, feature in vr_envs.batch_env(env_id).task.features.items():
        span = f"{feature.slice.start}:{feature.slice.stop}"
        rows.append((name, span, " × ".join(feature.axes) or "SBS", feature.description))
    return rows
