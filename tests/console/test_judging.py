import json

import ir_measures
from playwright.sync_api import expect

from bridge.evaluation.judgements import Judgement, parse_judgements

QUESTION = "儿童电影有哪些"
FILL_STORAGE = """() => {
  for (let size = 1 << 20, n = 0; size >= 1; n += 1) {
    try { localStorage.setItem(`filler${n}`, "x".repeat(size)); } catch { size >>= 1; }
  }
}"""


def row(page, id, side="rescored"):
    return page.locator(f".{side} .hit[data-id='{id}']")


def grade_of(page, id):
    return row(page, id, "engine").locator("[aria-pressed=true]")


def open_judgements(page):
    page.get_by_role("button", name="Judgements").click()


def upload(page, text, encoding="utf-8"):
    file = {"name": "grades.csv", "mimeType": "text/csv", "buffer": text.encode(encoding)}
    page.locator("input[type=file]").set_input_files(file)


def imported(page, text):
    upload(page, text)
    page.get_by_role("button", name="Import them").click()


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value.path().read_bytes()


def exported(page, button="Export CSV"):
    return set(parse_judgements(download(page, button).decode("utf-8-sig"), "the export"))


def test_keys_grade_hits_and_ndcg_agrees_with_the_reference(visit):
    page = visit(q=QUESTION, mode="paper", view="judgements")
    imported(page, f"query,id,grade\n{QUESTION},not-retrieved,3\n{QUESTION},spam,-1\n")
    expect(page.locator(".toast")).to_contain_text("2 added")
    page.get_by_role("button", name="Search", exact=True).click()
    page.wait_for_selector(".hit")
    page.keyboard.type("j3j12kx")
    page.reload()
    expect(page.locator(".rescored .ndcg")).to_contain_text("2/5 judged")

    engine, rescored = (
        page.locator(f".{side} .hit").evaluate_all("hits => hits.map(hit => hit.dataset.id)")
        for side in ("engine", "rescored")
    )
    grades = {"not-retrieved": 3, "spam": -1, rescored[0]: 3, rescored[2]: 1}
    for side, ids in (("engine", engine), ("rescored", rescored)):
        run = {"q": {id: float(-place) for place, id in enumerate(ids)}}
        [value] = ir_measures.calc_aggregate([ir_measures.nDCG @ 10], {"q": grades}, run).values()
        expect(page.locator(f".{side} output")).to_have_text(f"{value:.3f}")


def test_an_export_is_safe_in_a_spreadsheet_and_imports_again(visit):
    query = '=markup, "quoted"'
    page = visit(q=query)
    row(page, "=007").get_by_role("button", name="Good").click()
    open_judgements(page)
    data = download(page, "Export CSV")
    assert parse_judgements(data.decode("utf-8-sig"), "the export") == [Judgement(query, "=007", 2)]
    assert b"\n\"'=markup" in data

    page.get_by_role("button", name="Delete all").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.locator(".judgements .empty")).to_be_visible()
    imported(page, data.decode())
    page.locator(".queries summary").click()
    page.get_by_role("button", name="Search for this").click()
    expect(grade_of(page, "=007")).to_have_text("2")
    expect(visit(view="judgements", index="another").locator(".judgements .empty")).to_be_visible()


def test_an_import_replaces_a_grade_only_when_told_to(visit):
    page = visit(view="judgements")
    imported(page, "query,id,grade\ncar,costs,3\n")
    expect(page.locator(".toast")).to_contain_text("1 added")
    for file, choice, expected in [
        ("car,costs,0\ncar,a,1", "Cancel", {("costs", 3)}),
        ("car,b,1\ncar,c,high", "Close", {("costs", 3)}),
        ("car,costs,0\ncar,a,1", "Keep mine", {("costs", 3), ("a", 1)}),
        ("car,costs,0", "Use the file's", {("costs", 0), ("a", 1)}),
    ]:
        upload(page, f"query,id,grade\n{file}\n")
        said = "grades.csv, line 3" if choice == "Close" else "Different from yours: 1"
        expect(page.locator("dialog")).to_contain_text(said)
        page.get_by_role("button", name=choice).click()
        expect(page.locator("dialog")).to_have_count(0)
        assert {(id, grade) for _, id, grade in exported(page)} == expected


def test_an_import_asks_which_encoding_reads_right_and_keeps_fractions(visit):
    queries = ["信口开盒", "吉利博越", "女头动漫", "季向空", "小楚乔"]
    page = visit(view="judgements")
    upload(page, "query,id,grade\n" + "".join(f"{query},a,0.5\n" for query in queries), "gbk")
    expect(page.locator("dialog")).to_contain_text("gb18030 信口开盒")
    page.get_by_role("button", name="gb18030").click()
    expect(page.locator("dialog")).to_contain_text("read as gb18030")
    page.get_by_role("button", name="Import them").click()
    expect(page.locator(".toast")).to_contain_text("5 added")
    page.reload()
    assert exported(page) == {Judgement(query, "a", 0.5) for query in queries}


def test_two_tabs_keep_each_others_grades(visit):
    first, second = visit(q="repair"), visit(q="repair")
    row(first, "costs").press("3")
    row(second, "bicycle").press("1")
    for page in (first, second):
        expect(grade_of(page, "costs")).to_have_text("3")
        expect(grade_of(page, "bicycle")).to_have_text("1")


def test_a_grade_that_does_not_fit_is_reported_exportable_and_saved_later(visit, index):
    page = visit(q="repair")
    page.wait_for_selector(".hit")
    page.evaluate(FILL_STORAGE)
    row(page, "costs").press("3")
    expect(page.locator(".warnings")).to_contain_text("1 judgement is not saved")
    assert exported(page, f"Export {index}") == {Judgement("repair", "costs", 3)}
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    page.evaluate("localStorage.removeItem('filler0')")
    row(page, "bicycle").press("1")
    expect(page.locator(".warnings")).to_be_hidden()
    page.reload()
    expect(grade_of(page, "costs")).to_have_text("3")


def test_the_console_works_and_warns_when_storage_is_blocked(visit, context):
    context.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('no'); }})"
    )
    page = visit(q="repair")
    row(page, "costs").press("2")
    expect(grade_of(page, "costs")).to_have_text("2")
    expect(page.locator(".warnings")).to_contain_text("1 judgement is not saved")
    page.route("**/api/**", lambda route: route.abort())  # and now the proxy is down too
    assert exported(page, "Export") == {Judgement("repair", "costs", 2)}


def test_damaged_and_newer_entries_are_reported_and_left_alone(visit):
    entries = {
        'sensebridge.judgement.v1.["a","b","c"]': '{"grade": ',
        'sensebridge.judgement.v2.["a","b","c"]': '{"grade": 1, "title": ""}',
    }
    page = visit(q="repair")
    page.evaluate("entries => Object.assign(localStorage, entries) && null", entries)
    page.reload()
    expect(page.locator(".warnings")).to_contain_text("2 stored judgements cannot be read")
    row(page, "costs").press("3")
    assert entries.items() <= page.evaluate("({...localStorage})").items()
    assert b"judgement.v2" in download(page, "Download")


def test_a_grade_clicked_at_the_windows_edge_is_kept(visit):
    page = visit(q=QUESTION)
    button = page.locator(".engine .hit").nth(2).locator("[aria-pressed]").last
    box = button.bounding_box()
    page.set_viewport_size({"width": page.viewport_size["width"], "height": int(box["y"]) + 12})
    page.mouse.click(box["x"] + 8, box["y"] + 6)
    expect(button).to_have_attribute("aria-pressed", "true")


def stored(page):
    entries = page.evaluate("({...localStorage})").items()
    prefix = "sensebridge.judgement.v1."
    own = ((json.loads(k.removeprefix(prefix)), json.loads(v)) for k, v in entries if prefix in k)
    return {(query, id): value["grade"] for (_, query, id), value in own}


def test_a_key_never_reaches_the_hits_of_the_search_before(visit, flaky):
    page = visit(flaky.proxy, q="repair")
    page.locator(".rescored .hit").nth(1).wait_for()
    flaky.faults = {"_search": "hang"}
    page.get_by_label("Query").fill(QUESTION)
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("3210x")
    page.locator(".rescored .hit").first.get_by_role("button", name="Good").dispatch_event("click")
    flaky.faults = {}
    expect(page.locator(".results")).to_have_attribute("aria-busy", "false")
    assert stored(page) == {}
    page.keyboard.press("2")
    first = page.locator(".rescored .hit").first.get_attribute("data-id")
    assert stored(page) == {(QUESTION, first): 2}


def test_a_double_click_gives_that_grade_and_each_change_can_be_undone(visit):
    page = visit(view="judgements")
    imported(page, "query,id,grade\ncar,a,1\ncar,b,1\ncar,c,1\n")
    page.locator(".queries summary").click()
    first = page.locator(".queries li").first
    states = [{}, stored(page)]
    first.get_by_role("button", name="Related").dblclick()
    assert stored(page) == states[-1]
    for button, expected in (("Perfect", {"a": 3, "b": 1, "c": 1}), ("Remove", {"b": 1, "c": 1})):
        first.get_by_role("button", name=button).dblclick()
        states.append(stored(page))
        assert {id: grade for (_, id), grade in states[-1].items()} == expected
    page.get_by_role("button", name="Delete all").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    page.locator(".toast").get_by_role("button", name="Undo").click()
    while states:
        assert stored(page) == states.pop()
        page.keyboard.press("u")
    expect(page.locator(".toast")).to_have_text("Nothing to undo")


def test_an_import_names_its_index_shows_its_conflicts_and_gets_its_titles(visit, index):
    page = visit(view="judgements", index="")
    upload(page, "query-id\tcorpus-id\tscore\n1\ta\t1\n10\tb\t1\n")
    expect(page.locator("dialog")).to_contain_text("names its queries by id")
    page.keyboard.press("Escape")
    upload(page, "query,id,grade\ncar,costs,3\n")
    expect(page.locator("dialog .preview tbody td")).to_have_text(["car", "costs", "3"])
    page.get_by_label("Into the index").fill(index)
    page.get_by_role("button", name="Import them").click()
    page.locator(".queries summary").click()
    expect(page.locator(".queries .title")).to_have_text("Car repair costs")
    upload(page, "query,id,grade\ncar,costs,0\n")
    expect(page.locator(".conflicts tbody td")).to_have_text(["car", "Car repair costs", "3", "0"])


def test_judgements_as_the_first_release_stored_them_are_all_there(visit, index):
    key = f'sensebridge.judgement.v1.["{index}",'
    entries = {
        f'{key}"repair","costs"]': '{"grade":3,"title":"Car repair costs"}',
        f'{key}"儿童 \\"电影\\"","1.10"]': '{"grade":-1,"title":""}',
    }
    page = visit(q="repair")
    page.evaluate("entries => Object.assign(localStorage, entries) && null", entries)
    page.reload()
    expect(grade_of(page, "costs")).to_have_text("3")
    open_judgements(page)
    assert exported(page) == {("repair", "costs", 3), ('儿童 "电影"', "1.10", -1)}
    assert entries.items() <= page.evaluate("({...localStorage})").items()
