import urllib3
from playwright.sync_api import expect

from bridge.config import load_settings

QUESTION = "儿童电影有哪些"


def order(page, side):
    page.wait_for_selector(".results[aria-busy=false] .hit")
    return page.locator(f".{side} .hit").evaluate_all("hits => hits.map(hit => hit.dataset.id)")


def hit(page, id):
    return page.locator(f".rescored .hit[data-id='{id}']")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_search_shows_both_orders_with_moves_marks_and_times(visit, proxy, cluster_url, index):
    page = visit(mode="paper")
    page.get_by_label("Query").fill(QUESTION)
    page.keyboard.press("Enter")
    engine, rescored = order(page, "engine"), order(page, "rescored")

    body = {"query": {"multi_match": {"query": QUESTION, "fields": ["title", "text"]}}}
    for url, shown in ((cluster_url, engine), (proxy, rescored)):
        headers = {"X-Sensebridge-Mode": "paper"}
        answer = urllib3.request(
            "POST", f"{url}/{index}/_search", json=body, headers=headers, timeout=60
        )
        assert shown == [hit["_id"] for hit in answer.json()["hits"]["hits"]]
    climbed = engine.index("films") - rescored.index("films")
    expect(hit(page, "films").locator(".move")).to_have_text(f"↑{climbed}")
    expect(hit(page, "festival").locator(".title mark")).to_have_text(["兒童", "電影"])
    expect(hit(page, "films").locator(".excerpt mark")).to_contain_text(["儿童"])
    expect(page.locator(".timings li")).to_contain_text(["Fetch", "Rank"])


def test_html_in_a_hit_or_a_query_is_shown_as_text(visit):
    page = visit(q="<b>markup</b>")
    title = '<img src=x onerror="document.title=1"> <b>markup</b>'
    expect(hit(page, "=007").locator(".title")).to_have_text(title)
    hit(page, "=007").press("3")
    hit(page, "=007").press("Enter")
    expect(page.locator("dialog")).to_contain_text("<script>alert(1)</script>")
    page.keyboard.press("Escape")
    for place in ("Explain", "Response", "Judgements"):
        press(page, place)
        expect(page.locator("main")).to_contain_text("<b>markup</b>")
        expect(page.locator("img[src=x], body script")).to_have_count(0)


def test_changed_settings_rerank_at_once_and_travel_by_link_and_profile(
    visit, context, tmp_path, index
):
    page = visit(q=QUESTION)
    engine = order(page, "engine")
    page.get_by_role("spinbutton", name="Engine score").fill("-1000")
    page.keyboard.press("Enter")
    assert order(page, "rescored") == engine[::-1]
    page.get_by_label("Window").fill("2")
    page.keyboard.press("Enter")
    assert order(page, "rescored") == [engine[1], engine[0], *engine[2:]]

    press(page, "Copy as TOML profile")
    expect(page.locator(".toast")).to_be_visible()
    (file := tmp_path / "copied.toml").write_text(page.evaluate("navigator.clipboard.readText()"))
    profile = load_settings(file, {}).profile_for(index)
    assert (profile.window, profile.weights) == (2, {"zh": {"engine": -1000}})

    other = context.new_page()
    other.goto(page.url)
    assert order(other, "rescored") == order(page, "rescored")
    expect(other.get_by_label("Window")).to_have_value("2")
    press(other, "Reset")
    expect(other.get_by_label("Window")).to_have_value("100")


def test_widening_marks_new_hits_and_a_skipped_search_says_why(visit):
    page = visit(q="car")
    assert order(page, "rescored") == ["costs"]
    press(page, "Always")
    expect(hit(page, "automobile").locator(".move")).to_have_text("new")
    expect(hit(page, "automobile").locator("mark.synonym")).to_have_text(
        ["Automobile", "automobile"]
    )
    press(page, "Off")
    expect(page.locator(".notice")).to_contain_text("The mode is off.")
    assert order(page, "engine") == ["costs"]


def test_explain_draws_every_step(visit):
    page = visit(q=QUESTION, tab="explain")
    expect(page.locator(".step-parse .word")).to_have_text(["儿童", "电影", "有", "哪些"])
    expect(page.locator(".step-parse .head .word")).to_have_text("电影")
    expect(page.locator(".keywords li", has_text="head").locator(".number")).to_have_text("0.50")
    expect(page.locator(".senses .chosen", has_text="movie.n.01")).to_contain_text("entertainment")
    expect(page.locator(".step-graph .sense", has_text="movie.n.01")).to_be_visible()
    expect(page.locator(".step-tree .word")).to_have_count(page.locator(".keywords li").count())
    first = page.locator(".shares button").first
    first.click()
    total = page.locator("dialog tfoot td").first
    expect(total).to_have_text(first.locator(".number").inner_text())


def test_enter_that_ends_a_composition_does_not_search(visit, context):
    page = visit()
    searches = []
    page.on("request", lambda sent: sent.url.endswith("/search") and searches.append(sent))
    page.get_by_label("Query").focus()
    devtools = context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "er", "selectionStart": 2, "selectionEnd": 2})
    enter = {"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 229}
    devtools.send("Input.dispatchKeyEvent", enter)
    devtools.send("Input.insertText", {"text": "儿童"})
    page.keyboard.press("Enter")
    assert order(page, "engine")
    assert [sent.post_data_json["query"] for sent in searches] == ["儿童"]


def test_back_returns_to_the_earlier_search_and_failures_are_explained(visit):
    page = visit(q="car")
    assert order(page, "engine") == ["costs"]
    box = page.get_by_label("Query")
    box.fill("zeppelin")
    box.press("Enter")
    expect(page.locator(".empty")).to_contain_text("No hits")
    page.go_back()
    expect(hit(page, "costs")).to_be_visible()

    page.route("**/api/search", lambda route: route.abort(), times=1)
    box.press("Enter")
    expect(page.locator(".notice")).to_contain_text("Sensebridge did not answer")
    press(page, "Try again")
    expect(hit(page, "costs")).to_be_visible()


def test_language_and_theme_are_remembered_and_a_phone_needs_no_side_scrolling(visit):
    page = visit(q=QUESTION)
    page.set_viewport_size({"width": 360, "height": 700})
    press(page, "Light or dark")
    press(page, "中文")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    for place in ("对比", "解释", "响应", "开发工具", "标注"):
        press(page, place)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_cluster_that_asks_for_a_password_gets_the_users(visit, front):
    page = visit(front.proxy, q="car")
    page.get_by_label("User name").fill(front.user)
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_contain_text("did not accept")
    page.get_by_label("User name").fill(front.user)
    page.get_by_label("Password").fill(front.password)
    page.keyboard.press("Enter")
    assert order(page, "rescored") == ["costs"]

    press(page, "Copy as curl")
    expect(page.locator(".toast")).to_be_visible()
    kept = page.evaluate(
        "async () => JSON.stringify([localStorage, sessionStorage, document.cookie, location.href,"
        " await navigator.clipboard.readText()])"
    )
    assert f"-u '{front.user}'" in kept
    assert "wörd" not in kept
    assert front.authorization.removeprefix("Basic ") not in kept
    press(page, "Sign out")
    expect(page.get_by_label("User name")).to_be_visible()


def test_a_key_that_cannot_list_indices_can_still_name_one(visit, front, index):
    front.forbidden = ("/_resolve",)
    page = visit(front.proxy, index="")
    page.get_by_text("Use an API key").click()
    page.get_by_label("Authorization header").fill("ApiKey key")
    page.keyboard.press("Enter")
    page.get_by_role("textbox", name="Index").fill(index)
    page.get_by_label("Query").fill("car")
    page.keyboard.press("Enter")
    assert order(page, "rescored") == ["costs"]
