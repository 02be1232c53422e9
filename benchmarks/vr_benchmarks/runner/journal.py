"""What a training tells of itself as it goes: lines of progress, and TensorBoard's events."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from time import monotonic, time

import numpy as np

from vr_agents.loops.training import Supervisor
from vr_benchmarks.metrics.training_curve import POINTS, TrainingCurve
from vr_benchmarks.runner.jobs import Job
from vr_envs.simulator import Simulator

SAY_EVERY_S = 15.0
_SHORTEST_STRETCH_SLOTS = 100  # so that a short training's log costs next to nothing


@contextmanager
def if_writable(what: str) -> Iterator[None]:
    """A full disk, or a worker that may not write there, is no reason to lose a training."""
    try:
        yield
    except OSError as error:
        warnings.warn(f"a training goes on without {what}: {error.strerror}", stacklevel=1)


def clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))


class Journal(Supervisor):
    """Follows a training from `spent` slots of its budget on. With no job, it writes nothing."""

    def __init__(self, job: Job | None, budget_slots: int, spent: int = 0) -> None:
        self.spent, self.curve = spent, TrainingCurve(budget_slots)
        self._job, self._budget_slots, self._first_slot = job, budget_slots, spent
        self._stretch_slots = max(_SHORTEST_STRETCH_SLOTS, budget_slots // POINTS)
        self._stretch_end = spent + self._stretch_slots
        self._logged: dict[str, list[float]] = defaultdict(list)
        self._points: list[tuple[int, float, dict[str, float]]] = []  # slot, time and means
        self._totals = {"stretch": np.zeros(2), "line": np.zeros(2)}
        self._began_s = monotonic()
        self._line_due_s = self._began_s + SAY_EVERY_S
        self._events_name = f"events.out.tfevents.{time():.6f}"  # which are read in name order
        self._has_events = False

    @property
    def elapsed_s(self) -> float:
        return monotonic() - self._began_s

    def folder(self) -> Path:
        if self._job is None:
            return super().folder()
        self._job.log_folder.mkdir(parents=True, exist_ok=True)
        return self._job.log_folder

    def log(self, name: str, value: float) -> None:
        self._logged[name].append(value)

    def before_step(self, simulator: Simulator) -> None:
        if self.spent >= self._stretch_end:
            self._end_stretch()

    def after_step(self, simulator: Simulator) -> None:
        self.curve(simulator)
        self.spent += simulator.num_envs
        if monotonic() >= self._line_due_s:
            self._line_due_s = monotonic() + SAY_EVERY_S
            self._write_points()
            left_slots, played = self._budget_slots - self.spent, self.spent - self._first_slot
            self.say(
                f"{self.spent:,} of {self._budget_slots:,} slots, "
                f"score {self._mean_score_since('line'):.3g}, "
                f"about {clock(self.elapsed_s * left_slots / played)} left"
            )

    def say(self, text: str) -> None:
        if self._job is not None:
            path = self._job.caller.progress_log
            with if_writable("its log"):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("a", encoding="utf-8") as stream:
                    stream.write(f"{self._job.title}: {text}\n")

    def close(self) -> None:
        if self._logged or self.spent >= _SHORTEST_STRETCH_SLOTS:
            self._end_stretch()
        self._write_points()

    def _mean_score_since(self, mark: str) -> float:
        earlier, self._totals[mark] = self._totals[mark], self.curve.totals()
        slots, score = self._totals[mark] - earlier
        return score / slots if slots else np.nan

    def _end_stretch(self) -> None:
        means = {name: sum(values) / len(values) for name, values in self._logged.items()}
        if not np.isnan(score := self._mean_score_since("stretch")):
            means["score/training"] = score
        self._points.append((self.spent, time(), means))
        self._logged.clear()
        self._stretch_end = self.spent + self._stretch_slots

    def _write_points(self) -> None:
        points, self._points = self._points, []
        if self._job is None or not points:
            return
        from tensorboard.compat.proto.event_pb2 import Event, SessionLog
        from tensorboard.summary.writer.record_writer import RecordWriter

        events = []
        if not self._has_events:
            # TensorBoard then drops what a killed training logged after its last checkpoint.
            start = SessionLog(status=SessionLog.START)
            events = [Event(file_version="brain.Event:2")]
            events.append(Event(step=self._first_slot + 1, session_log=start))
        for slot, wall_time, means in points:
            values = [{"tag": name, "simple_value": mean} for name, mean in means.items()]
            events.append(Event(step=slot, wall_time=wall_time, summary={"value": values}))
        with if_writable("its log"), (self.folder() / self._events_name).open("ab") as stream:
            writer = RecordWriter(stream)
            for event in events:
                writer.write(event.SerializeToString())
        self._has_events = True
