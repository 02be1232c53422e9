"""The head motion that a problem's `head_traces` setting asks for."""

from vr_envs.traces import HeadTraces, load_traces, synthetic_traces


def head_traces_of(setting: HeadTraces | str | None) -> tuple[HeadTraces, dict[str, HeadTraces]]:
    """The traces, and the problem's `recordings`, which hold them if they were read from a path."""
    if isinstance(setting, str):
        traces = load_traces(setting)
        return traces, {"head_traces": traces}
    return setting or synthetic_traces(), {}
