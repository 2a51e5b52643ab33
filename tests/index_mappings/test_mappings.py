import math
import uuid
from importlib import resources

import pytest
from opensearchpy import OpenSearch, helpers

from index_mappings import FORMAT_VERSION, SIMILARITIES, generate, index_body

TITLES = {
    "simplified": "儿童电影推荐",
    "traditional": "兒童電影推薦",
    "scattered": "电视里的童年影子",
    "cat": "如何养猫和狗",
    "wide": "ＩＰｈｏｎｅ１５ 评测",
    "english": "The children's running Cafés",
    "repeats": "fox fox fox dog",
    "apart": "fox and then dog",
}


@pytest.fixture(scope="module", params=SIMILARITIES)
def similarity(request):
    return request.param


@pytest.fixture(scope="module")
def search(cluster_url, similarity):
    client, index = OpenSearch(cluster_url, timeout=60), f"mappings-{uuid.uuid4().hex}"
    file = resources.files("index_mappings") / f"{similarity}.json"
    client.indices.create(index=index, body=file.read_bytes())
    rows = [{"_id": name, "title": title} for name, title in TITLES.items()]
    rows += [{"_id": "short", "text": "owl owl owl hen"}, {"_id": "long", "text": "hen " * 8}]
    helpers.bulk(client, rows, index=index, refresh=True)

    def scores(query, **options):
        match = {"multi_match": {"query": query, "fields": ["title", "text"], **options}}
        hits = client.search(index=index, body={"query": match})["hits"]["hits"]
        return {hit["_id"]: hit["_score"] for hit in hits}

    yield scores
    client.indices.delete(index=index)


def test_either_script_finds_both_alike(search):
    scores = search("儿童电影")
    assert scores == search("兒童電影")
    assert scores["simplified"] == scores["traditional"] > scores["scattered"]


@pytest.mark.parametrize(
    ("query", "found"),
    [("猫", "cat"), ("iphone15", "wide"), ("runs", "english"), ("cafe", "english")],
)
def test_single_characters_widths_stems_and_accents_match(search, query, found):
    assert list(search(query)) == [found]


def test_typography_makes_no_difference(search):
    assert search("children’s cafe\u0301s") == search("children's cafés")


def test_phrases_are_exact_and_may_be_sloppy(search):
    assert set(search("儿童电影", type="phrase")) == {"simplified", "traditional"}
    assert search("fox dog", type="phrase", slop=5)["apart"] > 0


def test_the_pairs_analyzer_needs_adjacent_characters(search):
    assert set(search("儿童电影", analyzer="pairs")) == {"simplified", "traditional"}


def test_scores_follow_the_formula(search, similarity):
    tf, length, mean, documents = 3, 4, 6, 2
    if similarity == "pivoted":
        expected = (1 + math.log(1 + math.log(tf))) / (0.7 + 0.3 * length / mean)
        expected *= math.log(documents + 1)
    elif similarity == "tfidf":
        expected = math.sqrt(tf / length) * (1 + math.log((documents + 1) / 2))
    else:
        expected = math.log(2) * tf / (tf + 1.2 * (0.25 + 0.75 * length / mean))
    # Engines differ over BM25's constant factor, k1 + 1.
    allowed = [expected, expected * 2.2] if similarity == "bm25" else [expected]
    assert search("owl")["short"] in [pytest.approx(score, rel=1e-5) for score in allowed]


def test_the_files_are_what_the_generator_writes(similarity):
    body = index_body(similarity)
    pairs = body["settings"]["analysis"]["char_filter"]["folding"]["mappings"]
    forms = dict(pair.split("=>") for pair in pairs if pair[0] > "\u3000")
    assert body == generate.build(similarity, forms)
    assert body["mappings"]["_meta"]["sensebridge"]["format"] == FORMAT_VERSION
    assert not forms.keys() & set(forms.values())


def test_taiwanese_variants_fold_too():
    forms = generate.simplified_forms()
    assert "".join(forms.get(c, c) for c in "臺灣裡裏著") == "台湾里里着"
