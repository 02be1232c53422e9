"""Reads what release 0.1.0 stored: runs that do not describe themselves, and an index of them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from vr_benchmarks.storage.claims import BOUND, Claim, Entry
from vr_benchmarks.storage.fingerprints import digest
from vr_benchmarks.storage.reads import Reads

_SCORING = {
    "name": "on_time",
    "wording": "Users served on time per slot",
    "unit": "users",
    "user_wording": "Share of a user's frames on time",
}
_MEASURES = {
    "jain_fairness": "Jain's fairness index",
    "satisfied_share": "Share of users satisfied",
}
ARRAYS = {"user_scores": "user_success", "final_user_scores": "final_user_success"}  # now, and then
_INDEX_START = b'{"format": 1, "entries": '
_SET_BY_THE_RUNNER = ("action_form", "slots_per_period")


def has_index(folder: Path) -> bool:
    with suppress(OSError), (folder / "index.json").open("rb") as index:
        return index.read(len(_INDEX_START)) == _INDEX_START
    return False


def upgraded(summary: dict[str, Any]) -> dict[str, Any]:
    """A run's summary, with what later ones say of themselves."""
    if "score" not in summary:
        return summary
    played = summary["slots" if summary["protocol"] == "online" else "training_slots"]
    trained_slots = None if summary["checkpoint"] else played
    scoring = _SCORING | {"deadline_s": summary["config"]["deadline_s"]}
    return summary | {"scoring": scoring, "measures": _MEASURES, "trained_slots": trained_slots}


def claims(
    index: list[dict[str, Any]] | None, summaries: Mapping[str, dict[str, Any]]
) -> Iterator[Claim]:
    """From the index, and a summary for each folder of runs. With no index, every folder shows."""
    if index is None:
        index = [_unlisted(*each) for each in summaries.items() if "score" in each[1]]
    for listed in index:
        if (summary := summaries.get(listed["series"])) is None:
            continue
        entry = _entry(listed, summary)
        yield Claim(entry, entry.experiment, Reads({}, "", ""), 0)
        if entry.bound:
            bound = entry._replace(experiment=entry.bound, place=entry.bound, label=BOUND)
            yield Claim(bound, entry.bound, Reads({}, "", ""), 0)


def _entry(listed: dict[str, Any], summary: dict[str, Any]) -> Entry:
    config, given = summary["config"], listed["settings"]
    shared = listed["defaults"] | given
    # The index has a file or a function by its name, and the run's config has what it held.
    named = {name for name, value in shared.items() if isinstance(value, str) and name in given}
    named |= {name for name, value in shared.items() if isinstance(value, str) and ":" in value}
    differing = (config.keys() & shared.keys()) - named
    replaced = {name: shared[name] for name in sorted(differing) if shared[name] != config[name]}
    contents = {name: config.get(name) for name in named}
    return Entry(
        experiment=listed["series"],
        origin="",
        place=digest([listed["label"], listed["series"], shared]),
        label=listed["label"],
        family=listed["family"],
        privileged=listed["privileged"],
        env=listed["env"],
        protocol=listed["protocol"],
        budget=summary["slots"] if listed["protocol"] == "online" else listed["budget"]["steps"],
        train_once=listed["budget"]["train_once"],
        settings=given,
        replaced={name: replaced[name] for name in replaced if name != "slots_per_period"},
        own_settings={name: config[name] for name in replaced if name not in _SET_BY_THE_RUNNER},
        hyperparameters=listed["hyperparameters"],
        agent=listed["agent_digest"],
        network=digest([shared, contents, summary["data"]]),
        code="0.1.0",
        bound=listed["bound"],
    )


def _unlisted(folder: str, summary: dict[str, Any]) -> dict[str, Any]:
    """The labels went with the index, so each is the agent's name and its folder's."""
    label = f"{summary['agent']} {folder[:6]}"
    return {
        "series": folder,
        "label": label,
        "family": label,
        "privileged": summary["agent"] == "planner",
        "env": summary["env"],
        "protocol": summary["protocol"],
        "budget": {"steps": summary["training_slots"], "train_once": summary["train_once"]},
        "settings": {},
        "defaults": summary["config"] | {"action_form": "native"},
        "hyperparameters": summary["hyperparameters"],
        "agent_digest": folder,
        "bound": None,
    }
