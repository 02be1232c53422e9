"""What large inputs cost: a set of head traces, and a long list of contents."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import vr_envs
from vr_benchmarks.speed.probes import Probe, Size
from vr_benchmarks.speed.timing import new_process_s
from vr_envs.traces import synthetic_traces

TRACE_ROWS = 1_000_000
CONTENTS_ENV = "UAVCaching-v0"
CONTENTS_SIZE = Size(1, 128, 1, 0)


def trace_loads_s() -> tuple[float, float]:
    """The first load of a plain CSV file, and a later one, each in a new process."""
    traces = synthetic_traces()
    times_s, yaw_deg, pitch_deg = traces.track(
        traces.videos[0], traces.viewers(traces.videos[0])[0]
    )
    viewing, row = np.divmod(np.arange(TRACE_ROWS), len(times_s))
    names = dict(zip(("video", "viewer"), np.divmod(viewing, 50), strict=True))
    angles = {"yaw": (yaw_deg[row] + viewing) % 360 - 180, "pitch": pitch_deg[row]}
    with TemporaryDirectory() as folder:
        file = Path(folder, "traces.csv")
        pd.DataFrame(names | {"time": times_s[row]} | angles).round(2).to_csv(file, index=False)
        setup = (  # which keeps this file out of the user's cache
            "import pathlib; from vr_envs.traces import disk_cache, load_traces; "
            f"disk_cache.cache_folder = lambda: pathlib.Path({folder!r})"
        )
        first_s, later_s = (
            new_process_s(f"load_traces({str(file)!r})", 1, setup=setup) for _ in range(2)
        )
    return first_s, later_s


def cost_of_more_contents(rounds: int, **settings: Any) -> float:
    """A batched step with ten times the contents, over one with the usual number."""
    usual: Any = vr_envs.make_config(CONTENTS_ENV)
    probes = [
        Probe(CONTENTS_ENV, CONTENTS_SIZE, contents_per_uav=count, **settings)
        for count in (usual.contents_per_uav, 10 * usual.contents_per_uav)
    ]
    timings_s = [[probe.batch_step() for probe in probes] for _ in range(rounds)]
    usual_s, more_s = np.min(timings_s, axis=0)
    return more_s / usual_s
