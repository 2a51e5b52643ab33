"""The official clients, changed in nothing but their URL."""

import elasticsearch
import elasticsearch.helpers
import opensearchpy
import opensearchpy.helpers
import pytest

from tests.support.catalogue import temporary_index
from tests.support.fakes import SEARCH, proxy_thread
from tests.support.wire import ids, mark


def actions(name):
    return ({"_index": name, "_id": str(n), "title": f"red apple {n}"} for n in range(250))


@pytest.mark.parametrize("compress", [False, True])
def test_opensearch_py_loads_searches_and_scans(cluster_url, proxy_url, compress):
    client = opensearchpy.OpenSearch(proxy_url, http_compress=compress)
    with temporary_index(cluster_url, []) as name, client:
        assert client.ping()
        assert (
            opensearchpy.helpers.bulk(client, actions(name), chunk_size=100, refresh=True)[0] == 250
        )
        found = client.search(index=name, body=SEARCH)
        many = client.msearch(body=[{"index": name}, SEARCH])
        scanned = opensearchpy.helpers.scan(client, SEARCH, index=name, size=40)

        assert len(ids(found)) == 10
        assert many["responses"][0]["hits"] == found["hits"]
        assert sorted(int(hit["_id"]) for hit in scanned) == list(range(250))
        with pytest.raises(opensearchpy.NotFoundError):
            client.get(index=name, id="absent")


async def test_async_opensearch_py_loads_searches_and_scans(cluster_url, proxy_url):
    with temporary_index(cluster_url, []) as name:
        async with opensearchpy.AsyncOpenSearch(proxy_url) as client:
            await opensearchpy.helpers.async_bulk(client, actions(name), refresh=True)
            assert len(ids(await client.search(index=name, body=SEARCH))) == 10
            scan = opensearchpy.helpers.async_scan(client, SEARCH, index=name, size=40)
            assert len([hit async for hit in scan]) == 250


def test_elasticsearch_py_works_with_the_compatibility_flag(cluster_url, index):
    with (
        proxy_thread(cluster_url, elastic_compat=True) as url,
        elasticsearch.Elasticsearch(url, http_compress=True) as client,
        temporary_index(cluster_url, []) as name,
    ):
        # A fresh client checks the product on its first call.
        assert mark(client.search(index=index, **SEARCH).meta) == "rescored"
        assert mark(client.search(index=index, q="apple", source=False).meta) == "rescored"
        assert mark(client.msearch(searches=[{"index": index}, SEARCH]).meta) == "rescored"
        assert elasticsearch.helpers.bulk(client, actions(name), refresh=True)[0] == 250
        assert len(list(elasticsearch.helpers.scan(client, SEARCH, index=name, size=40))) == 250


def test_without_the_flag_elasticsearch_py_fares_as_it_would_direct(cluster_url, proxy_url, index):
    def outcome(url):
        with elasticsearch.Elasticsearch(url) as client:
            try:
                return client.search(index=index, **SEARCH)["hits"]["total"]
            except elasticsearch.ApiError as error:
                return type(error), error.status_code

    assert outcome(proxy_url) == outcome(cluster_url)
