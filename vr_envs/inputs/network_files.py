"""The file that describes a network or a sweep."""

import tomllib
from pathlib import Path
from typing import Any

from vr_envs.inputs.files import checked_file, parsed

MAX_TOML_BYTES = 2_000_000


def read_toml(path: str | Path) -> dict[str, Any]:
    """The contents of a TOML file."""
    return parsed(checked_file(path, MAX_TOML_BYTES), "TOML", tomllib.loads)
