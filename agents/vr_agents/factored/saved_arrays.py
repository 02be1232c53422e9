"""What a checkpoint holds of each team. The keys are part of the format, and never change."""

import numpy as np

from vr_agents.factored.block_team import BlockTeam
from vr_agents.factored.cache_team import CacheTeam
from vr_agents.factored.team import Team


def of_block_team(team: BlockTeam) -> dict[str, np.ndarray]:
    estimates = team.estimates
    return _of_any(team) | {
        "team.talkers": team.talkers,
        "team.losses": team.losses,
        "team.requests": team.requests,
        "team.slots_recorded": team.slots_recorded,
        "estimates.corrections": estimates.corrections,
        "estimates.variances": estimates.variances,
        "estimates.observed": estimates.observed,
        "estimates.tracking_shares": estimates.tracking_shares,
        "estimates.efficiencies": estimates.efficiencies,
        "estimates.counts": estimates.counts,
    }


def of_cache_team(team: CacheTeam) -> dict[str, np.ndarray]:
    return _of_any(team) | {
        "estimates.access_counts": team.estimates.access_counts,
        "estimates.feed_counts": team.estimates.feed_counts,
        "estimates.nominal_s": team.estimates.nominal_s,
    }


def _of_any(team: Team) -> dict[str, np.ndarray]:
    return {
        "team.users": team.users,
        "team.holders": team.holders,
        "team.worths": team.worths,
        "team.plan": team.plan,
    }
