"""Fetch packages from conda-forge by name, with their hashes checked."""

import asyncio
import hashlib
import shutil
import tempfile
from collections import ChainMap
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import rattler
import requests
from conda_package_streaming.package_streaming import stream_conda_component
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from bridge.errors import SensebridgeError
from bridge.local.bzip2 import files_in
from bridge.local.cache import console

CHANNEL = "conda-forge"
T = TypeVar("T")
Place = Callable[[PurePosixPath], str | None]
"""Gives a file of a package its path in the target folder, or None to leave it out."""


def install(specs: Sequence[str], prefix: Path) -> None:
    """Install programs and their dependencies for this platform."""

    async def solve_and_install(scratch: Path) -> None:
        records = await rattler.solve(
            [CHANNEL],
            specs,
            gateway=rattler.Gateway(cache_dir=scratch / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=scratch / "packages")

    console.print(f"Installing {' and '.join(specs)} from {CHANNEL} ...")
    with tempfile.TemporaryDirectory(dir=prefix) as scratch:
        _run(solve_and_install(Path(scratch)), specs[0])


def extract(spec: str, target: Path, place: Place) -> None:
    """Download a data package and keep some of its files."""
    with tempfile.TemporaryDirectory(dir=target) as scratch:
        record = _find(spec, target)
        archive = Path(scratch, record.file_name)
        _download(record, archive)
        with (
            _progress() as progress,
            progress.open(archive, "rb", description=f"Unpacking {record.name.source}") as packed,
        ):
            for tar, member in stream_conda_component(archive.name, packed, "pkg"):
                name = PurePosixPath(member.name)
                if member.isfile() and ".." not in name.parts and (kept := place(name)):
                    (target / kept).parent.mkdir(parents=True, exist_ok=True)
                    with (target / kept).open("wb") as file:
                        shutil.copyfileobj(tar.extractfile(member), file)


def extract_parts(
    spec: str, spans: Sequence[tuple[int, int]], sha256: str, target: Path, place: Place
) -> None:
    """The same from only some bytes of a .tar.bz2 package. `sha256` is of the files, by path."""
    record = _find(spec, target)

    def files(part: bytes) -> dict[str, bytes]:
        return {path: data for name, data in files_in(part) if (path := place(PurePosixPath(name)))}

    console.print(f"Downloading parts of {record.name.source} ...")
    try:
        with ThreadPoolExecutor(2) as threads:
            kept = sorted(ChainMap(*threads.map(files, download_parts(record.url, spans))).items())
    except (OSError, ValueError) as error:
        raise _unavailable(record.file_name, error) from error
    if hashlib.sha256(b"".join(p.encode() + data for p, data in kept)).hexdigest() != sha256:
        raise _unavailable(record.file_name, "its files do not match their SHA-256")
    for path, data in kept:
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_bytes(data)


def download_parts(url: str, spans: Sequence[tuple[int, int]]) -> Iterator[bytes]:
    whole = b""
    for start, end in spans:
        if not whole:
            wanted = {"Range": f"bytes={start}-{end - 1}"}
            response = requests.get(url, headers=wanted, timeout=300)
            response.raise_for_status()
            whole = (
                b"" if response.status_code == 206 else response.content
            )  # a mirror may send all
        yield whole[start:end] if whole else response.content


def _find(spec: str, folder: Path) -> rattler.RepoDataRecord:
    async def find(scratch: str) -> rattler.RepoDataRecord:
        # Data is the same on every platform, but some of it is filed under Linux alone.
        gateway = rattler.Gateway(cache_dir=Path(scratch))
        found = await gateway.query([CHANNEL], ["noarch", "linux-64"], [spec], recursive=False)
        records = [record for subdir in found for record in subdir]
        if not records:
            raise LookupError("the channel lists no such package")
        return max(records, key=lambda record: record.build_number)

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        return _run(find(scratch), spec)


def _download(record: rattler.RepoDataRecord, archive: Path) -> None:
    digest = hashlib.sha256()
    try:
        with (
            requests.get(record.url, stream=True, timeout=300) as response,
            archive.open("wb") as file,
            _progress() as progress,
        ):
            response.raise_for_status()
            task = progress.add_task(f"Downloading {record.name.source}", total=record.size)
            for chunk in response.iter_content(1 << 20):
                file.write(chunk)
                digest.update(chunk)
                progress.advance(task, len(chunk))
    except requests.RequestException as error:
        raise _unavailable(record.file_name, error) from error
    if digest.digest() != record.sha256:
        raise _unavailable(record.file_name, "the download does not match its SHA-256")


def _progress() -> Progress:
    columns = "{task.description}", BarColumn(20), DownloadColumn(), TimeRemainingColumn()
    return Progress(*columns, console=console)


def _run(work: Coroutine[Any, Any, T], spec: str) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        in_loop = False
    else:
        in_loop = True
    try:
        if not in_loop:
            return asyncio.run(work)
        # First need may come inside a caller's event loop, such as a notebook's.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    except Exception as error:  # rattler's errors share no narrower base class
        raise _unavailable(spec, error) from error


def _unavailable(what: str, cause: object) -> SensebridgeError:
    return SensebridgeError(
        f"Could not fetch {what} from {CHANNEL}: {cause}. Check the network and run the command "
        "again, or copy the cache folder from a machine where `sensebridge setup` has run."
    )
