"""How runs get their labels. A claim says that a folder of runs fills some rows of the results."""

from typing import Any, NamedTuple, Self

from vr_benchmarks.storage.reads import Reads

BOUND = ""  # the label of the runs that compute a bound, which no agent can have


class Entry(NamedTuple):
    """How an experiment appears in the results."""

    experiment: str
    origin: str  # the digest of where its code lies
    place: str  # equal for entries that would fill the same rows
    label: str
    family: str  # the label without the values of swept hyperparameters
    privileged: bool
    env: str
    protocol: str
    budget: int  # the sweep's steps
    train_once: bool
    settings: dict[str, Any]  # those that the sweep gave
    replaced: dict[str, Any]  # the values of others, where the agent's own config differs
    own_settings: dict[str, Any]  # those that the sweep gave for this agent alone
    hyperparameters: dict[str, Any]  # those that the sweep gave, or a checkpoint
    agent: str  # the digest of its code, hyperparameters, checkpoint and own settings
    network: str  # the digest of the sweep's settings, and of the files and functions in them
    code: str  # the digest of this project's code
    bound: str | None  # the experiment that bounds the scores on its deployments
    training: int | None = None  # which of the policies that its seeds share
    trained_at: str = ""  # the settings that the sweep gave for its training alone


class Claim(NamedTuple):
    entry: Entry
    folder: str  # in runs/
    reads: Reads  # all the files that the entry and those runs came from
    asked_ns: int  # when the command began

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"entry": self.entry._asdict(), "reads": self.reads._asdict()}

    @classmethod
    def from_json(cls, claim: dict[str, Any]) -> Self:
        return cls(
            Entry(**claim["entry"]), claim["folder"], Reads(**claim["reads"]), claim["asked_ns"]
        )


class Command(NamedTuple):
    """What a command asked for, and how it found the files of the earlier ones."""

    asked_ns: int
    claims: list[Claim]
    seen: dict[str, str]  # digests by absolute path
