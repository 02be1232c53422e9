"""Opening a user's file, within a size limit: as text, TOML or JSON."""

import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vr_envs.errors import InputError

MAX_TOML_BYTES = 2_000_000


def checked_file(path: str | Path, max_bytes: int) -> Path:
    """`path`, once it is known to be an ordinary file of at most `max_bytes`."""
    path = Path(path).expanduser()
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        size = path.stat().st_size
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if size > max_bytes:
        raise InputError(f"{path}: {size:,} bytes is over the limit of {max_bytes / 1e6:g} MB")
    return path


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, with every line ending in a newline alone."""
    text = path.read_text(encoding="utf-8-sig", errors="backslashreplace")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}: not plain text; save the file as UTF-8 text")
    return text


def read_toml(path: str | Path) -> dict[str, Any]:
    """The contents of a TOML file."""
    return _parsed(checked_file(path, MAX_TOML_BYTES), "TOML", tomllib.loads)


def read_json(path: str | Path, max_bytes: int) -> Any:
    """The contents of a JSON file, with its keys in lower case."""
    parse = json.JSONDecoder(object_pairs_hook=_by_lower_case_key).decode
    return _parsed(checked_file(path, max_bytes), "JSON", parse)


def is_json_number(value: Any) -> bool:
    """Whether a value from a JSON file is a number that a float holds, and not true or NaN."""
    return type(value) in (int, float) and abs(value) < 1e15


def _parsed(path: Path, language: str, parse: Callable[[str], Any]) -> Any:
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    try:
        return parse(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid {language}: {error}") from None


def _by_lower_case_key(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key.lower() in values:
            raise ValueError(f"the key {key!r} is given twice")
        values[key.lower()] = value
    return values
