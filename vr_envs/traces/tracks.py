"""Where viewers looked, by video and time. Yaw is positive to the right, pitch positive up."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from vr_envs.errors import InputError, unknown_name
from vr_envs.traces.recording import Recording
from vr_envs.traces.rows import in_order


def wrapped(yaw_deg: np.ndarray) -> np.ndarray:
    """The same yaw in (-180, 180]."""
    return yaw_deg - 360 * np.ceil((yaw_deg - 180) / 360)


class Track(NamedTuple):
    """One viewing. Times rise, and yaw runs on past ±180° so that it interpolates the short way."""

    times_s: np.ndarray
    unwrapped_yaw_deg: np.ndarray
    pitch_deg: np.ndarray

    @classmethod
    def of(cls, times_s: ArrayLike, yaw_deg: ArrayLike, pitch_deg: ArrayLike) -> Self:
        """A track from rising times and the directions at them."""
        unwrapped = np.unwrap(np.asarray(yaw_deg, float), period=360)
        return cls(
            np.array(times_s, float), unwrapped.astype(np.float32), np.array(pitch_deg, np.float32)
        )

    def at(self, time_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Yaw and pitch, interpolated between rows and held before the first and after the last."""
        yaw_deg = wrapped(np.interp(time_s, self.times_s, self.unwrapped_yaw_deg))
        return yaw_deg, np.interp(time_s, self.times_s, self.pitch_deg)

    def folded(self, time_s: np.ndarray) -> np.ndarray:
        """Times reflected into the track's own span, as if it played to and fro."""
        start_s, end_s = self.times_s[0], self.times_s[-1]
        if start_s <= time_s[0] and time_s[-1] <= end_s:
            return time_s
        span_s = max(end_s - start_s, 1e-9)
        return end_s - np.abs((time_s - start_s) % (2 * span_s) - span_s)


class HeadTraces(Recording):
    """The tracks of some viewers of some videos.

    `formats` counts the files read in each format; `skipped` gives the reason for each other file.
    """

    def __init__(
        self,
        tracks: Mapping[str, Mapping[str, Track]],
        formats: Mapping[str, int] | None = None,
        skipped: Mapping[Path, str] | None = None,
    ) -> None:
        if not tracks or not all(tracks.values()):
            raise InputError("head traces need at least one video, and a viewer for each")
        self._tracks = {
            video: {viewer: tracks[video][viewer] for viewer in in_order(tracks[video])}
            for video in in_order(tracks)
        }
        self.formats = dict(formats or {})
        self.skipped = dict(skipped or {})

    def __repr__(self) -> str:
        viewings = sum(map(len, self._tracks.values()))
        return f"HeadTraces({len(self._tracks)} videos, {viewings} viewings)"

    @property
    def videos(self) -> list[str]:
        """The videos' names, as in the files."""
        return list(self._tracks)

    def viewers(self, video: str) -> list[str]:
        """The names of those who watched `video`."""
        return list(self._viewings(video))

    def track(self, video: str, viewer: str) -> Track:
        """The rows that were kept of one viewing."""
        viewings = self._viewings(video)
        if str(viewer) not in viewings:
            raise unknown_name(f"viewer of video {video}", viewer, viewings)
        return viewings[str(viewer)]

    def direction(
        self, video: str, viewer: str, time_s: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray]:
        """Yaw and pitch in degrees at a time in the video, or at an array of times."""
        times_s = np.asarray(time_s, float)
        if not np.isfinite(times_s).all():
            raise InputError("time_s should be finite")
        return self.track(video, viewer).at(times_s)

    def span_s(self, video: str) -> tuple[float, float]:
        """Where the median viewer starts and ends, so that no one viewer cuts a video short."""
        tracks = self._viewings(video).values()
        starts_s = sorted(float(track.times_s[0]) for track in tracks)
        ends_s = sorted(float(track.times_s[-1]) for track in tracks)
        return starts_s[(len(tracks) - 1) // 2], ends_s[len(tracks) // 2]

    def sample_times(self, video: str, rate_hz: float) -> np.ndarray:
        """The times in the video of the columns of `sampled`."""
        if not 0 < rate_hz <= 1000:
            raise InputError(f"rate_hz={rate_hz}: should be above 0 and at most 1000")
        start_s, end_s = self.span_s(video)
        first = round(start_s * rate_hz)
        return np.arange(first, max(first, int(end_s * rate_hz + 1e-6)) + 1) / rate_hz

    def sampled(self, video: str, rate_hz: float) -> tuple[np.ndarray, np.ndarray]:
        """Yaw and pitch in degrees, each (viewers, samples), at the same times for all viewers.

        A viewer who misses part of the video's span is played backwards from where the trace stops.
        """
        times_s = self.sample_times(video, rate_hz)
        tracks = self._viewings(video).values()
        yaw_deg, pitch_deg = np.stack([track.at(track.folded(times_s)) for track in tracks], axis=1)
        return yaw_deg, pitch_deg

    def _content(self) -> Iterator[np.ndarray | tuple[object, ...]]:
        for video, viewings in self._tracks.items():
            for viewer, track in viewings.items():
                yield video, viewer, len(track.times_s)
                yield from track

    def _viewings(self, video: str) -> dict[str, Track]:
        if str(video) not in self._tracks:
            raise unknown_name("video", video, self._tracks)
        return self._tracks[str(video)]
