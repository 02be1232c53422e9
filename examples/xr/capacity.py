"""XR capacity: the most users a cell at which 90% get 99% of their frames on time."""

from pathlib import Path
from typing import Any

import typer

import vr_benchmarks
from vr_envs.registry import make_config

HERE = Path(__file__).parent
SATISFIED_USERS = 0.9
MAX_USERS_A_CELL = 16


def capacity(settings: dict[str, Any], **sweep: Any) -> int:
    """Add a user a cell until too few are satisfied, printing each load's share."""
    settings = {"scenario": str(HERE / "scenario.toml")} | settings
    num_sbs = make_config("VRCorrelation-v0", **settings).num_sbs
    for users_a_cell in range(1, MAX_USERS_A_CELL + 1):
        runs = vr_benchmarks.run(
            settings=settings | {"num_users": users_a_cell * num_sbs}, progress=False, **sweep
        )
        share = runs["satisfied_share"]
        print(f"  {users_a_cell} a cell: {share.mean():.1%} satisfied (s.e. {share.sem():.1%})")
        if share.mean() < SATISFIED_USERS - 1e-9:
            return users_a_cell - 1
    return MAX_USERS_A_CELL


def main(
    agent: str = f"{HERE / 'hall.py'}:EqualRates",
    seeds: int = 10,
    steps: int = 1000,
    out: Path = Path("results/xr"),
) -> None:
    """Report an agent's XR capacity at both of TR 38.838's video rates."""
    for antennas in (32, 1):
        for rate_bps in (30e6, 45e6):
            print(f"{rate_bps / 1e6:.0f} Mbit/s, sbs_antennas={antennas}")
            sweep = {"agents": [agent], "seeds": seeds, "steps": steps, "out": out}
            users = capacity({"visible_bps": rate_bps, "sbs_antennas": antennas}, **sweep)
            print(f"  XR capacity, in users a cell: {users}")


if __name__ == "__main__":
    typer.run(main)
