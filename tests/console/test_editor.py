import json
import shutil
import subprocess

import pytest
import urllib3
from playwright.sync_api import expect


def send(page, text):
    """Sends the last request in `text`, where filling leaves the caret."""
    page.get_by_label("Requests").fill(text)
    page.keyboard.press("Control+Enter")


def test_the_request_at_the_caret_is_sent_remembered_and_linked(visit, context, index):
    page = visit(view="devtools")
    search = f'GET {index}/_search\n{{"query": {{"match": {{"title": "影片"}}}}}}'
    send(page, f"GET {index}/_count")
    expect(page.locator(".response")).to_contain_text('"count": 11')
    send(page, f"GET {index}/_count\n\n# a comment\n{search}")
    expect(page.locator(".rescored .hit")).to_contain_text(["小孩看的影片"])

    other = context.new_page()
    other.goto(page.url)
    expect(other.locator(".rescored .hit")).to_contain_text(["小孩看的影片"])
    other.get_by_role("button", name="History").click()
    expect(other.locator(".history li")).to_contain_text(["_search", "_count"])
    other.locator(".history button").last.click()
    expect(other.get_by_label("Requests")).to_have_value(f"{search}\n\nGET {index}/_count\n")


def test_errors_are_shown_at_their_line(visit, index):
    page = visit(view="devtools")
    start = f"GET /\n\nGET {index}/_search\n{{\n  # a comment\n\n"
    for text, line, message in [
        (start + '  "size": 1\n  "from": 2\n}', 8, "Expecting ','"),
        (start + '  "query":\n    {"mtch": {}}\n}', 8, "unknown query [mtch]"),
        ("\nfetch everything", 2, "starts with a method"),
        ("GET http://elsewhere/_search", 1, "without a host"),
    ]:
        send(page, text)
        expect(page.locator(".mistake")).to_contain_text(message)
        expect(page.locator(".mistake strong")).to_have_text(f"Line {line}")
        expect(page.locator(".line.wrong")).to_have_text(text.split("\n")[line - 1])


def test_a_link_never_writes_and_a_write_is_confirmed_first(visit, cluster_url, index):
    def is_written():
        return (
            urllib3.request("HEAD", f"{cluster_url}/{index}/_alias/{index}-a", timeout=60).status
            == 200
        )

    page = visit(request=f"PUT {index}/_alias/{index}-a")
    expect(page.locator(".notice")).to_contain_text("has not been sent")
    page.get_by_label("Requests").press("Control+Enter")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".results")).to_have_attribute("aria-busy", "false")
    assert not is_written()

    page.get_by_label("Requests").press("Control+Enter")
    page.get_by_role("button", name="Send the write").click()
    expect(page.locator(".response")).to_contain_text('"acknowledged": true')
    assert is_written()
    assert "_alias" not in page.url + page.evaluate("JSON.stringify(localStorage)")


@pytest.mark.skipif(not shutil.which("curl"), reason="This test runs curl, which is not on PATH.")
def test_the_curl_command_runs_and_keeps_text_as_text(visit, index, tmp_path):
    page = visit(view="devtools", mode="paper")
    name = "it's $(touch a) `touch b` '; touch c; ' \\ 电影"
    body = json.dumps({"query": {"match": {"title": {"query": "car", "_name": name}}}})
    page.get_by_label("Requests").fill(f"GET {index}/_search?preference=it's $(touch d)[1]\n{body}")
    page.get_by_role("button", name="Copy as curl").click()
    expect(page.locator(".toast")).to_be_visible()
    command = page.evaluate("navigator.clipboard.readText()")
    printed = subprocess.check_output(["sh", "-c", f"{command} -s --noproxy '*'"], cwd=tmp_path)
    assert json.loads(printed)["hits"]["hits"][0]["matched_queries"] == [name]
    assert "X-Sensebridge-Mode: paper" in command
    assert list(tmp_path.iterdir()) == []
