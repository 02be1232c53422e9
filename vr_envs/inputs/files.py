"""Opening a user's file, within a size limit."""

from pathlib import Path

from vr_envs.errors import InputError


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
