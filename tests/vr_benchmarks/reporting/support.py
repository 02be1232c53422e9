"""Frames of results, made by hand."""

import pandas as pd

ENV = "Hand-v0"
SCORING = {"wording": "Gain", "unit": "coins", "user_wording": "A user's gain", "deadline_s": None}
DEPLOYMENTS = [2.0, 9.0, 5.0, 24.0, 1.0, 7.0]


def runs(agent, leads, **columns):
    """A run on each deployment, which scores that much more than is usual there."""
    return [
        {"env": ENV, "agent": agent, "protocol": "holdout", "seed": seed, "privileged": False}
        | {"score": usual + lead, "final_score": usual + lead, "decision_s": 1e-5}
        | {"num_sbs": 5, "num_users": 25, "steps": 100, "budget": 100, "split": "test"}
        | {"train_once": False, "network": "", "code": "", "deployment": seed}
        | columns
        for seed, (usual, lead) in enumerate(zip(DEPLOYMENTS, leads, strict=True))
    ]


def frame(*groups, settings=()):
    results = pd.DataFrame([row for rows in groups for row in rows])
    results.attrs = {"settings": [*settings], "scoring": {ENV: SCORING}, "measures": {}}
    results.attrs["labels"] = []
    return results
