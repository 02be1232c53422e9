"""Compiled kernels on disk: one file each, named by its fingerprint and written whole.

Numba's own cache misses edits in other files, ignores NUMBA_BOUNDSCHECK, and numbers its entries in
an index that two processes can fill at once.
"""

import hashlib
import logging
import pickle
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching, compiler, config, serialize
from numba.core.runtime import rtsys
from platformdirs import user_cache_dir

from vr_envs.jit.fingerprints import fingerprint

_CONFIG: Any = config
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return Path(_CONFIG.CACHE_DIR or user_cache_dir("vr-envs"), "kernels")


class KernelCache(caching.NullCache):
    """Takes the place of Numba's cache in one kernel. Any fault of the disk is just a miss."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, sig: tuple[Any, ...], target_context: Any) -> Any:
        with suppress(OSError):
            stored = self._entry(sig, target_context).read_bytes()
            checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(code).digest():
                rtsys.initialize(target_context)  # all that code needs of the compiler to run
                return compiler.CompileResult._rebuild(target_context, *pickle.loads(code))
        target_context.refresh()
        _say_once(
            "vr-envs: compiling for this machine, which can take half a minute. "
            f"The result is kept in {cache_folder()}."
        )
        return None

    def save_overload(self, sig: tuple[Any, ...], cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # it holds this process's addresses
            return
        code = serialize.dumps(cres._reduce())
        entry = self._entry(sig, cres.target_context)
        partial = entry.with_suffix(f".{uuid.uuid4().hex}")
        try:
            entry.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(hashlib.sha256(code).digest() + code)
            partial.replace(entry)
        except OSError as error:
            with suppress(OSError):
                partial.unlink()
            _say_once(
                f"vr-envs: cannot write to {entry.parent} ({error.strerror}), so the next run "
                "will compile again. NUMBA_CACHE_DIR names another folder."
            )

    def _entry(self, argument_types: tuple[Any, ...], target_context: Any) -> Path:
        processor = target_context.codegen().magic_tuple()
        digest = fingerprint(self._function, argument_types, processor)
        return cache_folder() / f"{self._function.__name__}-{digest}.bin"


@cache
def _say_once(message: str) -> None:
    logging.getLogger("vr_envs").warning(message)
