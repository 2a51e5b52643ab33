"""The image has only the packages in deploy/serving.txt."""

import re
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
import urllib3

from tests.support.catalogue import temporary_index
from tests.support.serve import Serve

ROOT = Path(__file__).parents[2]


@pytest.fixture
def only_serving(rescorer, tmp_path, monkeypatch):
    rescorer.warm()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w.-]+", line)[0] for line in project["dependencies"]}
    serving = set((ROOT / "deploy" / "serving.txt").read_text().splitlines()[1:])
    assert serving < declared
    absent = declared - serving - {"requests", "wordllama"}  # from spaCy, and from build.sh
    modules = [
        module
        for module, owners in metadata.packages_distributions().items()
        if absent & {owner.lower().replace("_", "-") for owner in owners}
    ]
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys; sys.modules |= dict.fromkeys({modules})"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def test_every_route_works_with_them_and_another_command_says_what_it_lacks(
    only_serving, cluster_url
):
    def post(path, **given):
        headers = {"X-Sensebridge-Console": "1", "Content-Type": "application/json"}
        answer = urllib3.request(
            "POST", f"{proxy.url}/_sensebridge/{path}", headers=headers, timeout=60, **given
        )
        assert answer.status == 200, answer.data
        return answer.json()

    rows = [("1", {"title": "儿童电影"}), ("2", {"title": "电影院"})]
    with temporary_index(cluster_url, rows, {}) as index, Serve("--upstream", cluster_url) as proxy:
        for mode in ("blend", "paper"):
            call = {"index": index, "query": "儿童电影", "options": {"mode": mode}}
            assert post("api/search", json=call)["skipped"] is None
        assert post(
            "api/judgements/import", body="query,id,grade\n儿童电影有哪些,1,2".encode("utf-16")
        )["judgements"]
        tried = [{"query": q, "grades": {"1": 1}, "engine": ["1"], "rescored": []} for q in "ab"]
        assert post("api/overview/measure", json=tried)["lost"] == 2
        assert post("v2/rerank", json={"query": "car", "documents": ["auto"]})["results"]
    command = [sys.executable, "-m", "bridge", "tune", __file__, "--url", cluster_url]
    failed = subprocess.run(command, capture_output=True, text=True)
    assert failed.stderr.startswith("Error: This needs the package `scipy")
