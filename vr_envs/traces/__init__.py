"""Head motion: real traces, the synthetic default, and their statistics."""

from vr_envs.traces.discovery import load_traces
from vr_envs.traces.synthetic import synthetic_traces
from vr_envs.traces.tracks import HeadTraces, Track

__all__ = ["HeadTraces", "Track", "load_traces", "synthetic_traces"]
