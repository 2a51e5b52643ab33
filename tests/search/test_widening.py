import json
import re

import pytest
import requests
from multidict import CIMultiDict

from bridge.config import Profile
from bridge.protocol.widen import MAX_ADDED_CLAUSES
from bridge.ranking.results import Expansion, Ranking
from bridge.search import Options, Request
from tests.support.catalogue import temporary_index
from tests.support.wire import ids

TITLES = {
    **{f"car{n}": f"car number{n}" for n in range(12)},
    "car-repair": "car repair",
    "automobile-repair": "automobile repair",
    "motor-vehicle": "motor vehicle repair",
    "scrambled": "vehicle motor repair",
    "automobile": "automobile museum",
    "both-synonyms": "automobile motor vehicle",
    "repair": "roof repair",
    "code": "ab100-n2 manual",
    "nitrogen": "ab100 nitrogen manual",
    "film": "儿童电影",
    "movie": "儿童影片",
    "split": "儿童影像图片",
}
SYNONYMS = {
    "car": {"automobile": 1.0, "motor vehicle": 0.8, 'x" OR *:*': 0.5},
    "n2": {"nitrogen": 1.0},
    "电影": {"影片": 1.0},
    "儿童": {},
}
ALWAYS = Options(widen="always")


class Thesaurus:
    """Keeps the engine's order, so that the widened query's own scores show."""

    def broaden(self, question, expansions):
        return expansions

    def parse(self, query, mode):
        return query

    def shortlist(self, question, hits, weights, tokens):
        found = re.finditer("|".join(SYNONYMS), question)
        expansions = tuple(Expansion(m[0], m.start(), m.end(), SYNONYMS[m[0]]) for m in found)
        order, scores = list(range(len(hits))), [hit.score for hit in hits]
        return Ranking(order, scores, "en", expansions, {}, {}), None


@pytest.fixture(scope="module")
def index(cluster_url):
    rows = [(key, {"title": title, "shop": key[:4]}) for key, title in TITLES.items()]
    mappings = {"properties": {"title": {"type": "text", "analyzer": "english"}}}
    with temporary_index(cluster_url, rows, mappings) as name:
        yield name


@pytest.fixture
async def searcher(make_searcher):
    return await make_searcher(Thesaurus())


@pytest.fixture
def find(searcher, index):
    async def find(query, options=ALWAYS, url="", **body):
        request = Request.json(f"/{index}/_search?{url}", {"query": query, "size": 50} | body)
        return ids((await searcher.search(request, options)).response.json())

    return find


def match(text, **options):
    return {"match": {"title": {"query": text, **options}}}


async def test_it_is_off_by_default(find):
    assert "automobile" not in await find(match("car"), Options())


async def test_no_match_is_lost_and_a_literal_outranks_a_rarer_synonym(find):
    literal, widened = await find(match("car"), Options()), await find(match("car"))
    assert widened[: len(literal)] == literal
    assert set(widened[len(literal) :]) == {
        "automobile",
        "automobile-repair",
        "both-synonyms",
        "motor-vehicle",
    }


@pytest.mark.parametrize(
    "query",
    [
        match("car repair", operator="and"),
        match("the car repair", operator="AND"),
        match("car repair", minimum_should_match=2),
        match("car repair manual", minimum_should_match="67%"),
        {"multi_match": {"query": "car repair", "fields": ["title^2", "text"], "operator": "and"}},
        {"combined_fields": {"query": "car repair", "fields": ["title"], "operator": "and"}},
        {
            "simple_query_string": {
                "query": "car repair",
                "fields": ["title"],
                "default_operator": "and",
            }
        },
    ],
)
async def test_the_users_words_are_counted_and_a_phrase_is_one_unit(
    find, query, cluster_url, index
):
    if not requests.post(f"{cluster_url}/{index}/_validate/query", json={"query": query}).json()[
        "valid"
    ]:
        pytest.skip(f"this engine has no {next(iter(query))} query")
    assert await find(query) == ["car-repair", "automobile-repair", "motor-vehicle"]


async def test_q_is_widened_with_its_options(find):
    found = await find({"match_all": {}}, url="q=car+repair&df=title&default_operator=and")
    assert found == ["car-repair", "automobile-repair", "motor-vehicle"]


async def test_chinese_words_are_units(find):
    assert await find(match("儿童电影", operator="and")) == ["film", "movie"]


async def test_filters_still_hold(find):
    query = {
        "bool": {
            "must": match("car"),
            "filter": {"term": {"shop": "auto"}},
            "must_not": {"match": {"title": "museum"}},
        }
    }
    assert await find(query) == ["automobile-repair"]


async def test_model_codes_and_phrases_stay_whole(find):
    assert await find(match("ab100-n2", operator="and")) == ["code"]
    assert await find({"match_phrase": {"title": "car repair"}}) == ["car-repair"]


async def test_sparse_widens_only_a_search_that_cannot_fill_a_page(find):
    sparse = Options(widen="sparse")
    assert await find(match("car"), sparse, size=10, **{"from": 13}) == []
    assert "automobile" in await find(match("car"), sparse, size=20)


async def test_sparse_treats_every_page_alike_without_a_total(find):
    options, body = Options(widen="sparse", window=5), {"size": 8, "track_total_hits": False}
    pages = [await find(match("car"), options, **body, **{"from": n}) for n in (0, 8, 16)]
    assert [key for page in pages for key in page] == await find(match("car"), Options())


async def test_pages_inside_and_beyond_the_window_use_one_expansion(find):
    options = Options(widen="always", window=5)
    pages = [await find(match("car"), options, size=3, **{"from": n}) for n in range(0, 18, 3)]
    assert [key for page in pages for key in page] == await find(match("car"), options)


@pytest.mark.parametrize("words", [20, 400])
async def test_the_clause_count_is_capped(find, searcher, words):
    assert len(await find(match("car " * words))) >= 13
    assert searcher.transport.responses[-1].status == 200
    assert searcher.transport.requests[-1].body.count(b"multi_match") <= MAX_ADDED_CLAUSES


async def test_a_refused_second_search_leaves_the_first(make_searcher, cluster_url):
    mappings = {"properties": {"title": {"type": "text"}}}
    searcher = await make_searcher(Thesaurus(), max_response_bytes=600)
    rows = [("car", {"title": "car"})] + [(str(n), {"title": "automobile"}) for n in range(30)]
    with temporary_index(cluster_url, rows, mappings) as name:
        request = Request.json(f"/{name}/_search", {"query": match("car")})
        outcome = await searcher.search(request, ALWAYS)
    assert (outcome.skipped, outcome.result.widened) == (None, False)
    assert ids(outcome.response.json()) == ["car"]


async def test_a_header_widens_each_item_of_an_msearch(searcher, index):
    lines = "".join(f"{{}}\n{json.dumps({'query': match(text)})}\n" for text in ("roof", "电影"))
    headers = CIMultiDict({"Content-Type": "application/x-ndjson", "X-Sensebridge-Widen": "always"})
    outcome = await searcher.search(Request("POST", f"/{index}/_msearch", headers, lines.encode()))
    assert [result.widened for result in outcome.results] == [False, True]
    assert "movie" in ids(outcome.response.json()["responses"][1])


async def test_the_real_lexicon_finds_documents_for_a_search_with_no_hits(
    make_searcher, cluster_url
):
    searcher = await make_searcher(profiles=(Profile(index="*", widen="sparse"),))
    rows = [("automobile", {"title": "automobile"}), ("bicycle", {"title": "bicycle"})]
    with temporary_index(cluster_url, rows) as name:
        outcome = await searcher.search(Request.json(f"/{name}/_search", {"query": match("car")}))
    assert (outcome.skipped, ids(outcome.response.json())) == (None, ["automobile"])


async def test_under_the_real_blend_a_literal_outranks_a_synonym(make_searcher, cluster_url):
    searcher = await make_searcher()
    rows = [("automobile", {"title": "automobile repair"})]
    rows += [(str(n), {"title": "car repair"}) for n in range(5)]
    with temporary_index(cluster_url, rows) as name:
        request = Request.json(f"/{name}/_search", {"query": match("car repair", operator="and")})
        outcome = await searcher.search(request, ALWAYS)
    assert ids(outcome.response.json()) == [*"01234", "automobile"]


async def test_a_profiles_synonym_file_widens(make_searcher, index, tmp_path):
    (path := tmp_path / "synonyms.txt").write_text("gallery, museum\n")
    searcher = await make_searcher(profiles=(Profile(index, widen="always", synonyms=(path,)),))
    outcome = await searcher.search(Request.json(f"/{index}/_search", {"query": match("gallery")}))
    assert "automobile" in ids(outcome.response.json())
