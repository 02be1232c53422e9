"""The last slot's frames by user."""

import numpy as np

from vr_envs.problems.frames.arrays import FrameOutcome


def by_user(
    outcome: FrameOutcome, num_users: int, delay_parts: tuple[str, ...]
) -> dict[str, np.ndarray]:
    """(networks, users) arrays. Where a user was not served, numbers are -1 and delays NaN."""
    served = envs, sbs, _ = np.nonzero(outcome.served)
    users = outcome.user_ids[served]

    def spread(values: np.ndarray, elsewhere: float) -> np.ndarray:
        result = np.full((len(outcome.served), num_users), elsewhere, values.dtype)
        result[envs, users] = values
        return result

    parts_s = zip(delay_parts, outcome.delay_parts_s[served].T, strict=True)
    return {
        "sbs": spread(sbs, -1),
        "served": spread(outcome.served[served], False),
        "on_time": spread(outcome.on_time[served], False),
        "content": spread(outcome.contents[served], -1),
        "delay_s": spread(outcome.delays_s[served], np.nan),
        **{f"{name}_delay_s": spread(values, np.nan) for name, values in parts_s},
    }
