"""Prints pip constraints that hold each library to the lowest version that pyproject.toml names."""

import re
import tomllib
from itertools import chain
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
for requirement in chain(project["dependencies"], *project["optional-dependencies"].values()):
    floor = re.match(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)", requirement)
    if floor and floor[1] != "torch":  # whose builds are gigabytes each, so the caller names one
        print(f"{floor[1]}=={floor[2]}")
