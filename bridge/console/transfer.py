"""Judgement files in and out. Anyone may send one, so each gets a process of low priority."""

import asyncio
import contextlib
import os
import sys

from bridge.console.trust import Refusal
from bridge.errors import SensebridgeError

MAX_WAITING = 4
MAX_ARGUMENT_CHARS = 200


class Converter:
    """Runs one process at a time."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting = 0

    async def convert(self, data: bytes, *job: str) -> bytes:
        """`job` is as `bridge.evaluation.conversion` takes it."""
        if self._waiting >= MAX_WAITING:
            raise Refusal(429, "busy", "Other files are being read. Try again in a moment.")
        self._waiting += 1
        try:
            async with self._turn:
                return await _in_a_process(data, *job)
        finally:
            self._waiting -= 1


async def _in_a_process(data: bytes, *job: str) -> bytes:
    arguments = ("".join(filter(str.isprintable, part[:MAX_ARGUMENT_CHARS])) for part in job)
    # -P keeps the working directory off the path, and the worker's own path finds this package.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-X", "utf8", "-m", "bridge.evaluation.conversion", *arguments),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    try:
        output, _ = await process.communicate(data)
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
    if process.returncode:
        refused = process.returncode == os.EX_DATAERR
        raise SensebridgeError(output.decode() if refused else "The file could not be converted.")
    return output
