"""Types for the settings that take recorded data. Each reads its data as the config is made."""

import os
from typing import Annotated, Any

from pydantic import BeforeValidator

from vr_envs.errors import InputError
from vr_envs.inputs.validators import checked_function, is_function, is_path
from vr_envs.traces.segment_sizes import SegmentSizes, load_segment_sizes
from vr_envs.traces.throughput import ThroughputTraces
from vr_envs.traces.throughput_files import load_throughput_traces
from vr_envs.traces.user_tracks import UserTracks, load_user_tracks


def _user_tracks(value: Any) -> Any:
    if value is None or isinstance(value, UserTracks):
        return value
    if is_function(value) and not (is_path(value) and os.path.exists(value)):
        return checked_function(value)
    return load_user_tracks(value)


def _throughput_traces(value: Any) -> ThroughputTraces | None:
    if value is None or isinstance(value, ThroughputTraces):
        return value
    if not is_path(value):
        raise InputError("it should be a path, or what load_throughput_traces returns")
    return load_throughput_traces(value)


def _segment_sizes(value: Any) -> SegmentSizes | None:
    if value is None or isinstance(value, SegmentSizes):
        return value
    return load_segment_sizes(value) if is_path(value) else SegmentSizes(value)


UserTracksSetting = Annotated[Any, BeforeValidator(_user_tracks)]
ThroughputTracesSetting = Annotated[Any, BeforeValidator(_throughput_traces)]
SegmentSizesSetting = Annotated[Any, BeforeValidator(_segment_sizes)]
