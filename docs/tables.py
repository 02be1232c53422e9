"""Renews the manual's generated tables: `python docs/tables.py`.

A page asks for one with a line of its own, and the table is written under that line:

    <!-- settings: module:Class -->     every setting of a class
    <!-- changed-settings: ENV_ID -->   those that its config adds or changes; module:Class will do
    <!-- observations: ENV_ID -->       the features of an SBS's observation
"""

import pkgutil
import re
from pathlib import Path

from vr_benchmarks.cli.listings import FEATURE_HEADER, SETTING_HEADER, feature_rows, setting_rows
from vr_envs.config import NetworkConfig
from vr_envs.registry import config_class

Rows = list[tuple[str, ...]]

_END = "<!-- end of the table that docs/tables.py writes -->"
_MARKER_AND_TABLE = re.compile(
    rf"^(<!-- ([\w-]+): (\S+) -->)$(\n\n(\|.*\n)+\n{re.escape(_END)})?", re.MULTILINE
)


def renewed(page: str) -> str:
    tables = {"settings": _settings, "changed-settings": _changed, "observations": _observations}
    return _MARKER_AND_TABLE.sub(
        lambda found: f"{found[1]}\n\n{tables[found[2]](found[3])}\n{_END}", page
    )


def _settings(reference: str) -> str:
    return _markdown(SETTING_HEADER, setting_rows(pkgutil.resolve_name(reference).table()))


def _changed(name: str) -> str:
    model = pkgutil.resolve_name(name) if ":" in name else config_class(name)
    inherited = next(base for base in model.__bases__ if issubclass(base, NetworkConfig)).table()
    changed = (row for row in model.table() if row not in inherited)
    return _markdown(SETTING_HEADER, setting_rows(changed))


def _observations(env_id: str) -> str:
    return _markdown(FEATURE_HEADER, feature_rows(env_id))


def _markdown(header: tuple[str, ...], rows: Rows) -> str:
    """Names are set as code, so that the page's source needs no escapes in them."""
    cells = [header, ["---"] * len(header)]
    for name, *others in rows:
        escaped = (re.sub(r"[|*]", r"\\\g<0>", each).replace("<", "&lt;") for each in others)
        cells.append([f"`{name}`", *escaped])
    return "".join(f"| {' | '.join(row)} |\n" for row in cells)


if __name__ == "__main__":
    for file in sorted(Path(__file__).parent.rglob("*.md")):
        old = file.read_text(encoding="utf-8")
        if (new := renewed(old)) != old:
            file.write_text(new, encoding="utf-8", newline="\n")
            print("renewed", file)
