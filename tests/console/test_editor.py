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
        (start + '  "size": 1\n  "from": 2\n}', 8, "A comma or a closing bracket is missing"),
        (start + '  "query":\n    {"mtch": {}}\n}', 8, "unknown query [mtch]"),
        ('GET _search\n{"a": """x\ny""",\n"b" 1}', 4, "A colon is missing"),
        ('GET _search\n{\n"a": """x}', 3, "never closed"),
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
    expect(page.locator(".notice:not(.waiting *)")).to_contain_text("has not been sent")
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


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sent_by(page, text):
    with page.expect_request("**/api/search") as sent:
        send(page, text)
    request = sent.value.post_data_json["request"]
    return request["target"], [" ".join(line.split()) for line in request["body"].splitlines()]


def test_kibanas_syntax_is_taken(visit):
    page = visit(view="devtools")
    for text, target, body in [
        ("PUT w/_doc/1 # fix the title\n{} // done", "/w/_doc/1", ["{}"]),
        ("GET /* /* all\nGET b\n*/", "/*", []),
        ("get _cat/indices/a*?v // b", "/_cat/indices/a*?v", []),
        ('GET a/_count {"b": "# // /*"} # c', "/a/_count", ['{"b": "# // /*"}']),
        (
            'GET a/_count\n{"b": """say "x"\nGET c\\"""}',
            "/a/_count",
            ['{"b": "say \\"x\\"\\nGET c\\\\"}'],
        ),
        ('GET _msearch\n  {}\n  {\n "a": [\n1] /* b */\n}', "/_msearch", ["{}", '{ "a": [ 1] }']),
    ]:
        assert sent_by(page, text) == (target, body)
        expect(page.locator("dialog, .results[aria-busy=false]").first).to_be_visible()
        if text.startswith("PUT"):
            page.locator("dialog").get_by_role("button", name="Cancel").click()


def test_selected_requests_run_in_turn_until_one_fails(visit, index):
    page = visit(view="devtools")
    editor = page.get_by_label("Requests")
    editor.fill(f"GET {index}/_count\nGET {index}/_doc/costs\nGET missing/_count\nGET /")
    editor.select_text()
    editor.press("Control+Enter")
    expect(page.locator(".response .badge")).to_have_text(["200", "200", "404"])
    expect(page.locator(".results")).to_contain_text("1 further request was not sent")


def test_the_text_outlives_a_reload_and_the_caret_a_change_of_language(visit, index):
    page = visit(view="devtools")
    text = f"GET {index}/_count\n\n# unsent\nGET {index}/_doc/costs"
    page.get_by_label("Requests").fill(text)
    press(page, "中文")
    press(page, "发送")
    expect(page.locator(".response")).to_contain_text("Car repair costs")
    page.reload()
    expect(page.get_by_label("请求", exact=True)).to_have_value(text)
    page.locator("#editor").fill('GET _search\n{"a" 1}')
    press(page, "发送")
    expect(page.locator(".mistake")).to_contain_text("缺少冒号")
    expect(page.locator(".notice:not(.waiting *)")).to_contain_text("缺少冒号")


def test_a_hung_request_can_be_cancelled_and_any_failure_tried_again(visit, flaky, index):
    page = visit(flaky.proxy, view="devtools")
    flaky.faults = {"_count": "hang"}
    send(page, f"GET {index}/_count")
    expect(page.locator(".waiting .notice")).to_be_visible()
    press(page, "Cancel")
    for fault, said in ((503, "The cluster answered 503"), ("cut", "The cluster did not answer")):
        flaky.faults = {"_count": fault}
        press(page, "Try again")
        expect(page.locator(".shown .notice")).to_contain_text(said)
    flaky.faults = {}
    press(page, "Try again")
    expect(page.locator(".response")).to_contain_text('"count": 11')


@pytest.mark.parametrize("fault", ["cut", "hang", 504])
def test_a_write_with_no_answer_may_have_been_applied(visit, flaky, index, fault):
    page = visit(flaky.proxy, view="devtools")
    flaky.faults = {"_refresh": fault}
    send(page, f"POST {index}/_refresh")
    press(page, "Send the write")
    if fault == "hang":
        page.locator(".waiting").get_by_role("button", name="Cancel").click()
    expect(page.locator(".shown")).to_contain_text("It may have been applied")
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)
