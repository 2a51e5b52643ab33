"""The user's cache folder, whose entries are each built once."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path
from rich.console import Console

from bridge.errors import SensebridgeError

console = Console(stderr=True, markup=False, highlight=False)


def cache_folder() -> Path:
    return Path(os.environ.get("SENSEBRIDGE_CACHE") or user_cache_path("sensebridge")).absolute()


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """Return the cache entry `name`, after `build` has filled its empty folder if need be.

    An entry counts only once it is marked complete, so an interrupted build starts over, and a
    second process waits for the first. A complete entry is read without writing anything.
    """
    folder = cache_folder() / name
    complete = folder / ".complete"
    if complete.exists():
        return folder
    lock = FileLock(f"{folder}.lock")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        console.print(f"Waiting for another process to prepare {name} ...")
        lock.acquire()
    except OSError as error:
        raise SensebridgeError(
            f"Cannot write to the cache folder {folder.parent}: {error.strerror}. "
            "Set SENSEBRIDGE_CACHE to a writable folder."
        ) from error
    try:
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            complete.touch()
    finally:
        lock.release()
    return folder
