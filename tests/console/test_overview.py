import json
import subprocess
import sys

from playwright.sync_api import expect

from tests.console.test_judging import QUESTION, download, imported
from tests.console.test_searching import copied, order, press

GRADES = f"""query,id,grade
{QUESTION},films,3
{QUESTION},synonyms,2
repair,automobile,2
repair,unfound,1
car repair,bicycle,1
zeppelin,costs,1
儿童,films,0
"""


def test_the_figures_are_evals_for_the_export_and_the_copied_profile(
    visit, cluster_url, index, tmp_path
):
    page = visit(view="judgements", q="repair", weights='{"en": {"engine": -5}}', widen="sparse")
    imported(page, GRADES)
    (tmp_path / "grades.csv").write_bytes(download(page, "Export CSV"))
    press(page, "Overview")
    (tmp_path / "own.toml").write_text(copied(page, "Copy as TOML profile"))
    press(page, "Run")
    options = ["--url", cluster_url, "--index", index, "--config", "own.toml", "--modes", "blend"]
    command = [sys.executable, "-m", "bridge", "eval", "grades.csv", "--json", *options]
    off, blend = json.loads(subprocess.check_output(command, cwd=tmp_path))["modes"].values()

    for name, estimate, form in (
        ("engine", off["measures"], ".3f"),
        ("rescored", blend["measures"], ".3f"),
        ("change", blend["changes"], "+.3f"),
    ):
        mean, low, high = (format(value, form) for value in estimate["nDCG@10"].values())
        shown = page.locator(f".figure-{name}").inner_text().replace("−", "-")
        assert shown.endswith(f"{mean}\n95% interval: {low} to {high}")
    assert blend["won"] + blend["lost"] >= 2
    for name in ("won", "lost"):
        queries = [mover["query"] for mover in blend[f"{name}_most"]]
        expect(page.locator(f".ranking-{name} .link")).to_have_text(queries)
    expect(page.locator(".ranking-skipped tbody td")).to_have_text(
        ["zeppelin", "There are no hits.", "1"]
    )

    press(page, "Paper")
    expect(page.locator(".report .notice")).to_contain_text("out of date")
    page.locator(".ranking-unjudged").get_by_role("button", name=QUESTION).click()
    assert "films" in order(page, "rescored")


def test_a_list_runs_with_the_callers_credentials_and_can_be_cancelled_and_resumed(visit, front):
    page = visit(front.proxy, view="overview", mode="paper")
    page.get_by_text("Use an API key").click()
    page.get_by_label("Authorization header").fill("ApiKey key")
    page.keyboard.press("Enter")
    press(page, "A list of queries")
    page.get_by_label("One query on each line").fill(f"{QUESTION}\ncar\n\ncar\nzeppelin\n007")
    front.faults, front.seen = {"_search": "hang"}, []
    press(page, "Run")
    expect(page.locator(".progress")).to_contain_text("0 of 4")
    press(page, "Cancel")
    front.faults = {}
    press(page, "Try again")
    expect(page.locator(".figures output")).to_have_text(["2", "1"])
    expect(page.locator(".ranking-changed .link")).to_have_text([QUESTION])
    expect(page.locator(".ranking-skipped .link")).to_have_text(["zeppelin", "007"])
    assert {seen.get("Authorization") for seen in front.seen} == {"ApiKey key"}
