"""A real `sensebridge serve` process. Register with `pytest_plugins = ["tests.support.serve"]`."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

START_SECONDS = 900  # the first start may have to fetch the language data


class Serve:
    """`with Serve("--upstream", url) as proxy:` runs the proxy on a free port, at `proxy.url`."""

    def __init__(self, *arguments, config=None, environment=None):
        self._arguments = [str(argument) for argument in arguments]
        self._config = config
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("SENSEBRIDGE_") or "CACHE" in name
        }
        self._environment = inherited | (environment or {})

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            command = [sys.executable, "-m", "bridge", "serve", "--port", "0", *self._arguments]
            if self._config is not None:
                (folder / "sensebridge.toml").write_text(self._config, encoding="utf-8")
                command += ["--config", str(folder / "sensebridge.toml")]
            self._log = folder / "log"
            with self._log.open("wb") as log:
                self.process = subprocess.Popen(command, stderr=log, env=self._environment)
            stack.callback(self._stop)
            self.url = self.wait_for("listening", START_SECONDS)["url"]
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def events(self, name):
        lines = self.log.split("\n")[:-1]
        events = [json.loads(line) for line in lines if line.startswith("{")]
        return [event for event in events if event["event"] == name]

    def wait_for(self, name, seconds=30):
        deadline = time.monotonic() + seconds
        while not (found := self.events(name)):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise AssertionError(f"The proxy never logged {name!r}:\n{self.log}")
            time.sleep(0.05)
        return found[0]

    def workers(self):
        listing = subprocess.run(
            ["pgrep", "-P", str(self.process.pid)], capture_output=True, text=True, check=False
        )
        return [int(pid) for pid in listing.stdout.split()]

    def _stop(self):
        self.process.terminate()
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


@pytest.fixture(scope="session")
def proxy_url(cluster_url):
    """A proxy with default settings in front of the test cluster."""
    with Serve("--upstream", cluster_url) as proxy:
        yield proxy.url
