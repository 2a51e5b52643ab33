import itertools

import urllib3

from tests.support.serve import Serve


def test_two_replicas_serve_alternate_pages_of_one_search(cluster_url, proxy_url, index):
    def hits(url, start, size):
        search = {
            "from": start,
            "size": size,
            "query": {"match": {"title": "red apple river film"}},
        }
        answer = urllib3.request("POST", f"{url}/{index}/_search", json=search)
        return [(hit["_id"], hit["_score"]) for hit in answer.json()["hits"]["hits"]]

    with Serve("--upstream", cluster_url) as other:
        replicas = itertools.cycle([proxy_url, other.url])
        paged = [hit for start in range(0, 140, 7) for hit in hits(next(replicas), start, 7)]
        assert len(paged) == 140
        assert paged == hits(proxy_url, 0, 140)
        assert paged != hits(cluster_url, 0, 140)
