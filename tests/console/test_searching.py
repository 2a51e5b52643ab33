import json
import re
import subprocess
import tomllib

import pytest
import urllib3
from playwright.sync_api import expect

from bridge.config import load_settings
from tests.console.test_editor import send
from tests.support.catalogue import temporary_index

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
    expect(page.locator(".notice:not(.waiting *)")).to_contain_text("The mode is off.")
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
    total = page.locator("dialog .signals td").last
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
    expect(page.locator(".notice:not(.waiting *)")).to_contain_text("Sensebridge did not answer")
    press(page, "Try again")
    expect(hit(page, "costs")).to_be_visible()


def test_language_and_theme_are_remembered_and_a_phone_needs_no_side_scrolling(visit):
    page = visit(q=QUESTION)
    page.set_viewport_size({"width": 360, "height": 700})
    press(page, "Light or dark")
    press(page, "中文")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    for place in ("对比", "解释", "响应", "开发工具", "标注", "总览"):
        press(page, place)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_cluster_that_asks_for_a_password_gets_the_users(visit, front):
    page = visit(front.proxy, q="car")
    page.get_by_label("User name").fill(front.user)
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_contain_text("did not accept")
    expect(page.get_by_label("User name")).to_have_value(front.user)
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


def test_a_gateways_refusal_is_no_sign_in(visit, flaky):
    flaky.faults = {"/": 403}
    page = visit(flaky.proxy, q="car")
    expect(page.locator(".notice:not(.waiting *)")).to_contain_text("A gateway refused")
    press(page, "Sign in")
    page.get_by_label("User name").fill(flaky.user)
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_contain_text("did not accept")
    expect(page.get_by_role("button", name="Sign out")).to_have_count(0)
    page.get_by_label("Password").fill(flaky.password)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def copied(page, button):
    page.evaluate("navigator.clipboard.writeText('')")
    press(page, button)
    return page.evaluate(
        "async () => { for (;;) { const text = await navigator.clipboard.readText();"
        " if (text) return text; } }"
    )


def copied_profile(page):
    [profile] = tomllib.loads(copied(page, "Copy as TOML profile"))["profiles"]
    return profile


def test_a_strangers_index_gets_its_own_fields_and_its_applications_search(visit, shop):
    page = visit(index=shop, q="drill")
    expect(page.locator(".index-setup code")).to_have_text(["name", "blurb, description"])
    press(page, "Change the fields")
    page.locator("dialog select").select_option("blurb")
    page.get_by_label("name", exact=True).check()
    press(page, "Apply")
    expect(hit(page, "bits").locator(".title")).to_have_text("Things that fit a drill")

    press(page, "Dev Tools")
    in_stock = {"must": {"match": {"name": "drill"}}, "filter": {"term": {"stock": 1}}}
    send(page, f"GET {shop}/_search\n{json.dumps({'query': {'bool': in_stock}})}")
    press(page, "Use in the search box")
    page.get_by_label("Query").fill("drill bit")
    page.keyboard.press("Enter")
    assert set(order(page, "rescored")) == {"drill", "press"}
    profile = copied_profile(page)
    assert (profile["title"], set(profile["body"])) == ("blurb", {"name", "description"})
    assert json.loads(profile["template"])["query"]["bool"]["must"]["match"]["name"] == "{{query}}"
    page.reload()
    assert set(order(page, "rescored")) == {"drill", "press"}


def test_why_names_the_words_the_rivals_and_the_rule_and_adds_up(visit, shop):
    text = {"multi_match": {"query": "drill for wood", "fields": ["name", "description"]}}
    halved = {"filter": {"term": {"stock": 0}}, "weight": 0.5}
    body = {"query": {"function_score": {"query": text, "functions": [halved]}}}
    weights = json.dumps({"en": {"engine": -50}})
    page = visit(request=f"GET {shop}/_search\n{json.dumps(body)}", weights=weights)
    score = hit(page, "bits").locator(".facts span[title]").inner_text()
    hit(page, "bits").press("Enter")
    dialog = page.locator("dialog")
    expect(dialog.locator("h2")).to_contain_text("Why it fell from 1 to")
    said = ["The title has “Drill”", "The body has “wood”", "Your rules (function_score)"]
    expect(dialog.locator(".findings li")).to_contain_text(said)
    expect(dialog.locator("blockquote")).to_contain_text("Bits for wood.")

    def figures(locator):
        return [float(text.replace("−", "-")) for text in locator.all_inner_texts()]

    *parts, total = figures(dialog.locator(".signals td.of-points"))
    assert sum(parts) == pytest.approx(total) == float(score)
    rival = dialog.locator(".why-behind .rivals > li").first
    lead = re.search(r"leads by ([\d.]+),", rival.inner_text())[1]
    assert sum(figures(rival.locator(".number"))) == pytest.approx(float(lead))


def test_a_click_that_ends_an_edit_counts(visit, flaky):
    page = visit(flaky.proxy, q="repair")
    order(page, "engine")
    flaky.delay = 0.1
    page.get_by_role("spinbutton", name="Engine score").fill("1.16")
    assert copied_profile(page)["weights"] == {"en": {"engine": 1.16}}
    for key in ("ArrowRight", "ArrowLeft"):
        page.get_by_role("slider", name="Engine score").press(key)
    expect(page.get_by_role("spinbutton", name="Engine score")).to_have_value("1.16")
    page.get_by_label("Window").fill("7")
    page.get_by_role("button", name="Off").click(delay=400)
    profile = copied_profile(page)
    assert (profile["mode"], profile["window"]) == ("off", 7)


def test_each_view_keeps_its_own_hits_and_both_are_in_the_history(visit, shop):
    page = visit()
    page.get_by_label("Query").fill("car")
    page.keyboard.press("Enter")
    assert order(page, "engine") == ["costs"]
    press(page, "Dev Tools")
    send(page, f"GET {shop}/_search?q=name:saw")
    assert order(page, "engine") == ["saw"]
    press(page, "History")
    expect(page.locator(".history li")).to_contain_text(["name:saw", '"car"'])
    page.keyboard.press("Escape")
    press(page, "Search")
    assert order(page, "engine") == ["costs"]
    page.keyboard.type("/bicycle")
    expect(page.get_by_label("Query")).to_have_value("bicycle")


def test_in_shadow_mode_curl_gives_the_order_shown(visit, start_proxy):
    page = visit(start_proxy(shadow=True, mode="paper"), q=QUESTION)
    shown = order(page, "rescored")
    printed = subprocess.check_output(
        ["sh", "-c", f"{copied(page, 'Copy as curl')} -s --noproxy '*'"]
    )
    assert (
        [hit["_id"] for hit in json.loads(printed)["hits"]["hits"]]
        == shown
        != order(page, "engine")
    )
    press(page, "Response")
    expect(page.locator(".headers code")).to_have_text(["X-Sensebridge-Mode: paper"])


def test_a_new_index_is_listed_and_its_marks_show_at_1280_px(visit, cluster_url):
    page = visit()
    expect(page.locator(".index-picker option").nth(0)).not_to_have_text("Loading…")
    filler = "Some words that only fill the line and push what matters to the right. " * 4
    rows = [
        ("a", {"title": f"{filler[:150]} bridge", "text": f"{filler} bridge {filler[:-2]} toll"})
    ]
    with temporary_index(cluster_url, rows) as name:
        page.get_by_label("Index").hover()
        page.get_by_label("Index").select_option(name)
        page.get_by_label("Query").fill("toll bridge")
        page.keyboard.press("Enter")
        order(page, "rescored")
    box, marks = (
        hit(page, "a").locator(".text").bounding_box(),
        hit(page, "a").locator("mark").all(),
    )
    assert len(marks) >= 2
    assert all(mark.bounding_box()["y"] < box["y"] + box["height"] - 10 for mark in marks)
