import json
import os
import re
import subprocess
import sys

import pytest
import urllib3
from click.testing import CliRunner

from bridge.cli import main
from bridge.config import load_settings
from bridge.evaluation.judgements import Judgement, to_csv
from bridge.search.rescorers import make_rescorers

THINGS = "boat clock fence piano shoe lamp tent drum kite sofa wagon violin".split()  # noqa: SIM905


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def folder(tmp_path):
    """A BEIR folder in which the engine puts the wrong word order first."""
    titles = {"reversed": "repair {}", "exact": "{} repair", "other": "{} shop"}
    write_lines(
        tmp_path / "corpus.jsonl",
        (
            {"_id": f"{t}-{kind}", "title": titles[kind].format(t)}
            for t in THINGS
            for kind in titles
        ),
    )
    write_lines(tmp_path / "queries.jsonl", ({"_id": t, "text": f"{t} repair"} for t in THINGS))
    (tmp_path / "qrels").mkdir()
    rows = "".join(f"{t}\t{t}-exact\t1\n{t}\t{t}-other\t0\n" for t in THINGS)
    (tmp_path / "qrels" / "test.tsv").write_text(f"query-id\tcorpus-id\tscore\n{rows}")
    return tmp_path


def test_eval_compares_the_modes_and_leaves_no_index(folder, cluster_url):
    def indices():
        return urllib3.request("GET", f"{cluster_url}/sensebridge-eval-*").json().keys()

    before = indices()
    modes = "blend,paper,widened,overlap,wordnet-for-hownet"
    options = ["--url", cluster_url, "--json", "--modes", modes, "--plot", folder / "plot.png"]
    report = json.loads(run("eval", folder, *options).stdout)["modes"]
    assert list(report) == ["off", *modes.split(",")]
    assert report["off"]["measures"]["MRR"]["mean"] == 0.5
    assert report["blend"]["measures"]["MRR"]["mean"] == 1
    assert (report["blend"]["won"], report["blend"]["skipped"]) == (len(THINGS), {})
    assert (folder / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert indices() <= before


def test_eval_can_rank_only_judged_documents_with_the_users_template(folder, cluster_url):
    (folder / "search.json").write_text('{"query": {"match": {"title": "{{query}}"}}}')
    options = ["--url", cluster_url, "--judged-only", "--template", folder / "search.json"]
    shown = run("eval", folder, *options).stdout
    assert next(line for line in shown.splitlines() if " off " in line).split()[1] == "1.000"


def test_eval_names_a_missing_index(folder, cluster_url):
    result = run("eval", folder, "--url", cluster_url, "--index", "no-such-index")
    assert result.exit_code == 1
    assert "index_not_found_exception" in result.stderr


@pytest.mark.parametrize("command", ["eval", "tune"])
@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        (
            "--template",
            '{"query": {"match": {"title": "{{query}}"}}, "sort": "_doc"}',
            "No search was rescored.*`sort`.*Take the sort out",
        ),
        ("--config", '[[profiles]]\nindex = "*"\ntitle = "heading"\nbody = ["title"]', "`heading`"),
    ],
)
def test_a_run_that_measures_nothing_fails(folder, cluster_url, command, option, content, cause):
    (folder / "given").write_text(content)
    result = run(command, folder, "--url", cluster_url, option, folder / "given")
    assert result.exit_code == 1
    assert re.search(cause, result.stderr)


@pytest.mark.parametrize(("size", "recall"), [(1, 0.5), (10, 1)])
def test_eval_widens_only_what_would_be_widened_for_the_client(tmp_path, cluster_url, size, recall):
    files = {
        "corpus.csv": "id,title\n1,zorb\n2,hamsterball",
        "judgements.csv": "query,id,grade\nzorb,1,1\nzorb,2,0.5\nuseless,1,0",
        "own.txt": "zorb, hamsterball",
        "config": '[[profiles]]\nindex = "*"\nwiden = "sparse"\nsynonyms = ["own.txt"]',
        "template": json.dumps({"size": size, "query": {"match": {"title": "{{query}}"}}}),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    options = ["--config", tmp_path / "config", "--template", tmp_path / "template", "--json"]
    result = run("eval", tmp_path, "--url", cluster_url, *options)
    report = json.loads(result.stdout)
    assert report["modes"]["blend"]["measures"]["Recall"]["mean"] == recall
    assert report["without_relevant"] == 1
    assert "Left out 1 of 2 queries" in result.stderr


def test_eval_runs_where_shards_and_replicas_cannot_be_set(folder, gateway):
    reason = "Settings [index.number_of_shards] are not available when running in serverless mode"
    refusal = 400, {"error": {"type": "illegal_argument_exception", "reason": reason}}
    url = gateway(lambda request: refusal if b"number_of_" in request.body else request.forward())
    assert run("eval", folder, "--url", url, "--modes", "blend").exit_code == 0


def test_a_command_keeps_its_arithmetic_to_one_thread():
    script = (
        "import threadpoolctl; from bridge.cli import main; main.get_command(None, 'eval')\n"
        "import scipy.linalg; print({p['num_threads'] for p in threadpoolctl.threadpool_info()})"
    )
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"{1}\n"


def test_tune_writes_nothing_where_the_default_is_already_right(folder, cluster_url):
    result = run("tune", folder, "--url", cluster_url, "--out", folder / "tuned.toml")
    assert "too little evidence" in result.stdout
    assert not (folder / "tuned.toml").exists()


def test_exported_judgements_tune_into_a_profile_that_serve_loads(folder, cluster_url):
    judged, out = folder / "judgements.csv", folder / "tuned.toml"
    judged.write_text(to_csv(Judgement(f"{t} repair", f"{t}-exact", 1) for t in THINGS))
    config = folder / "poor.toml"
    config.write_text(
        '[[profiles]]\nindex = "*"\nwindow = 50\n'
        "weights.en = {pairs = -0.1, best_match = 0, feedback = 0, neighbours = 0}\n"
    )
    options = ["--url", cluster_url, "--corpus", folder / "corpus.jsonl", "--config", config]
    assert "Wrote" in run("tune", judged, *options, "--out", out).stdout

    settings = load_settings(out, {})
    assert make_rescorers(settings)
    assert settings.profiles[0].window == 50
    assert settings.profiles[0].weights["en"]["pairs"] > 0
    assert "exists" in run("tune", judged, *options, "--out", out).stderr


def test_eval_and_tune_work_in_mode_deep(folder, cluster_url):
    (folder / "own.toml").write_text('mode = "deep"\n')
    options = [folder, "--url", cluster_url, "--config", folder / "own.toml"]
    report = json.loads(run("eval", *options, "--json").stdout)["modes"]
    assert (list(report), report["deep"]["skipped"]) == (["off", "paper", "blend", "deep"], {})
    mean = report["deep"]["measures"]["nDCG@10"]["mean"]
    assert (
        f"nDCG@10 is {mean:.3f} on 12 queries"
        in run("tune", *options, "--out", folder / "t").stdout
    )
