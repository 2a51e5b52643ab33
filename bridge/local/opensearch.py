"""A real OpenSearch node on loopback, for the demo and the tests."""

import contextlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import requests

from bridge.errors import SensebridgeError
from bridge.local.cache import cached

DEFAULT_VERSION = "3.5.0"
START_SECONDS = 180
STOP_SECONDS = 30


def engine_prefix(version: str = DEFAULT_VERSION) -> Path:
    """The folder where OpenSearch and its Java are installed."""

    def build(prefix: Path) -> None:
        from bridge.local import conda

        conda.install([f"opensearch =={version}", "openjdk 21.*"], prefix)

    return cached(f"opensearch-{version}", build)


def free_port(wanted: int = 0) -> int:
    """`wanted` if nothing listens on it; with 0, any free loopback port."""
    try:
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            port: int = probe.getsockname()[1]
    except OSError as error:
        raise SensebridgeError(
            f"Cannot listen on port {wanted}: {os.strerror(error.errno or 0)}. Choose another port."
        ) from error
    return port


class Node:
    """One node, running inside a `with` block. Its data lasts until the block ends.

    With `quick_start`, Java skips its optimising compiler: the node starts on less than half the
    CPU, and is slower under load.
    """

    def __init__(
        self,
        version: str = DEFAULT_VERSION,
        port: int = 0,
        heap: str = "512m",
        settings: Mapping[str, object] | None = None,
        quick_start: bool = False,
    ) -> None:
        self.version = version
        self.port = free_port(port)
        self.url = f"http://127.0.0.1:{self.port}"
        self._java_options = f"-Xms{heap} -Xmx{heap}" + " -XX:TieredStopAtLevel=1" * quick_start
        self._settings: dict[str, object] = {
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": False,
            **(settings or {}),
        }
        if "discovery.seed_hosts" not in self._settings:
            self._settings.setdefault("discovery.type", "single-node")
        self._processes: tuple[subprocess.Popen[bytes], subprocess.Popen[bytes]] | None = None
        # OpenSearch refuses to run as root.
        self._user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None

    def __enter__(self) -> Self:
        prefix = engine_prefix(self.version)
        with contextlib.ExitStack() as stack:
            # Root's own TMPDIR may be closed to the unprivileged user.
            scratch = tempfile.TemporaryDirectory(
                prefix="sensebridge-", dir="/tmp" if self._user else None
            )
            self._folder = Path(stack.enter_context(scratch))
            self._lay_out(prefix)
            stack.callback(self.kill)
            self.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start(self) -> None:
        """Start the node and wait until it answers."""
        home = self._folder / "home"
        options = [
            f"-E{name}={str(value).lower() if isinstance(value, bool) else value}"
            for name, value in self._settings.items()
        ]
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "LANG": "C.UTF-8",
            "OPENSEARCH_JAVA_HOME": str(self._java),
            "OPENSEARCH_JAVA_OPTS": self._java_options,
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
        }
        identity: dict[str, Any] = {}
        if self._user:
            identity = {"user": self._user.pw_uid, "group": self._user.pw_gid, "extra_groups": []}
        with (self._folder / "output.log").open("wb") as log:
            server = subprocess.Popen(
                [home / "bin" / "opensearch", *options],
                cwd=home,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **identity,
            )
        # The pipe closes when this process dies, however it dies, and the server goes with it.
        watchdog = subprocess.Popen(
            [
                "sh",
                "-c",
                'read _; kill -s KILL -- "-$0"; rm -rf "$1"',
                str(server.pid),
                self._folder,
            ],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        self._processes = server, watchdog
        self._await_answer(server)

    def stop(self) -> None:
        """Shut the node down cleanly. `start` brings it back with its port and data."""
        if self._processes:
            self._processes[0].terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._processes[0].wait(STOP_SECONDS)
        self.kill()

    def kill(self) -> None:
        """End the node at once, as a crash would."""
        if self._processes:
            server, watchdog = self._processes
            self._processes = None
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()
            watchdog.kill()
            watchdog.communicate()

    def _lay_out(self, prefix: Path) -> None:
        """Give the node a writable home, and a Java that its user can reach."""
        if self._user:
            shutil.copytree(prefix, self._folder / "prefix", symlinks=True, copy_function=_link)
            prefix = self._folder / "prefix"
        self._java = prefix / "lib" / "jvm"
        installed = prefix / "libexec" / "opensearch"
        home = self._folder / "home"
        shutil.copytree(
            installed,
            home,
            copy_function=_link,
            ignore=lambda folder, _: ["config"] if Path(folder) == installed else [],
        )
        shutil.copytree(installed / "config", home / "config")
        for name in ("plugins", "logs", "tmp", "data"):
            (home / name).mkdir(exist_ok=True)
        if self._user:
            folders = [path for path in self._folder.rglob("*") if path.is_dir()]
            for path in (self._folder, *folders, *(home / "config").rglob("*")):
                os.lchown(path, self._user.pw_uid, self._user.pw_gid)

    def _await_answer(self, server: subprocess.Popen[bytes]) -> None:
        alone = self._settings.get("discovery.type") == "single-node"
        # A node of a larger cluster cannot wait for health: its peers may start after it.
        probe = "/_cluster/health?wait_for_status=yellow&timeout=2s" if alone else "/"
        deadline = time.monotonic() + START_SECONDS
        with requests.Session() as session:
            session.trust_env = False
            while server.poll() is None and time.monotonic() < deadline:
                with contextlib.suppress(requests.RequestException):
                    if session.get(self.url + probe, timeout=5).ok:
                        return
                time.sleep(0.2)
        self.kill()
        output = (self._folder / "output.log").read_text(errors="replace")[-3000:]
        raise SensebridgeError(f"OpenSearch {self.version} did not start. It printed:\n{output}")


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # another file system
        shutil.copy2(source, target)
