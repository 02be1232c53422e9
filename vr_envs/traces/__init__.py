"""Recorded data: head motion and its synthetic default, users' movement, throughput and sizes."""

from vr_envs.traces.discovery import load_traces
from vr_envs.traces.recording import Recording
from vr_envs.traces.segment_sizes import SegmentSizes, load_segment_sizes
from vr_envs.traces.synthetic import synthetic_traces
from vr_envs.traces.throughput import ThroughputTraces
from vr_envs.traces.throughput_files import load_throughput_traces
from vr_envs.traces.tracks import HeadTraces, Track
from vr_envs.traces.user_tracks import UserTracks, load_user_tracks

__all__ = [
    "HeadTraces",
    "Recording",
    "SegmentSizes",
    "ThroughputTraces",
    "Track",
    "UserTracks",
    "load_segment_sizes",
    "load_throughput_traces",
    "load_traces",
    "load_user_tracks",
    "synthetic_traces",
]
