import os
import re
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import urllib3

from bridge.local.opensearch import free_port
from bridge.ranking import formulas, question, rescorer


def test_the_demo_serves_a_reordered_search_and_ctrl_c_leaves_nothing(tmp_path):
    demo = subprocess.Popen(
        [sys.executable, "-m", "bridge", "demo", "--port", "0"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        shown = ""
        while "Ctrl-C" not in shown and (line := demo.stdout.readline()):
            shown += line
        proxy, direct = re.findall(r"(?:Console|Direct): +(http://[\d.:]+)", shown)
        search = {"query": {"multi_match": {"query": "电脑病毒", "fields": ["title", "text"]}}}
        before, after = (
            urllib3.request("POST", f"{url}/demo/_search", json=search) for url in (direct, proxy)
        )
    finally:
        os.killpg(demo.pid, signal.SIGINT)
        demo.communicate(timeout=60)

    assert after.headers["X-Sensebridge"] == "rescored"
    titles = [[h["_source"]["title"] for h in r.json()["hits"]["hits"]] for r in (before, after)]
    assert titles[0] != titles[1]
    assert titles[1][0] in shown
    for url in (proxy, direct):
        assert free_port(urlsplit(url).port)


def test_the_kernels_compile_while_the_lexicon_is_still_locked(monkeypatch):
    def locked():
        raise AssertionError("It would wait for the lexicon.")

    for module in (question, rescorer):
        monkeypatch.setattr(module, "load_lexicon", locked)
    question._seam.cache_clear()
    rescorer.warm_without_lexicon()
    assert formulas.bm25.signatures
