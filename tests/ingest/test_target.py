import pytest

from ingest import IngestError, load


def test_an_existing_index_keeps_its_mappings_and_settings(cluster_url, client, index, films):
    mappings = {"properties": {"title": {"type": "keyword"}}}
    body = {"settings": {"refresh_interval": "-1"}, "mappings": mappings}
    client.indices.create(index=index, body=body)
    before = client.indices.get(index=index)
    summary = load(films(3), cluster_url, index, similarity="bm25")
    assert client.indices.get(index=index) == before
    assert client.count(index=index)["count"] == 3
    assert "keeps its mappings" in summary.notes[0]


def test_refresh_is_off_only_while_loading(cluster_url, client, index, films):
    def interval():
        return client.indices.get(index=index)[index]["settings"]["index"].get("refresh_interval")

    def interrupt(progress):
        assert interval() == "-1"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load(films(3), cluster_url, index, on_progress=interrupt)
    assert interval() is None
    assert list(client.indices.get(index=index)[index]["mappings"]["_meta"]) == ["sensebridge"]


def test_replace_switches_at_the_end_and_clears_up(cluster_url, client, index, stored, films):
    load(films(1), cluster_url, index)
    for count in (2, 3):

        def still_old(progress, count=count):
            assert len(stored()) == count - 1

        assert load(films(count), cluster_url, index, replace=True, on_progress=still_old).ok
        assert len(stored()) == count
    assert len(client.indices.get(index=f"{index}*")) == 1
    load(films(4), cluster_url, index)
    assert len(stored()) == 4


def test_a_replace_that_loses_rows_changes_nothing(cluster_url, client, index, stored, films):
    load(films(3), cluster_url, index)
    assert not load([*films(1), {"title": {}}], cluster_url, index, replace=True).ok
    with pytest.raises(IngestError, match="no good rows"):
        load([], cluster_url, index, replace=True)
    assert list(client.indices.get(index=f"{index}*")) == [index]
    assert len(stored()) == 3


def test_replace_keeps_a_users_index_and_alias_filter(cluster_url, client, index, stored, films):
    alias = {index: {"filter": {"ids": {"values": ["1"]}}}}
    client.indices.create(index=f"{index}-1700000000000", body={"aliases": alias})
    load(films(3), cluster_url, index, replace=True)
    assert list(stored()) == ["1"]
    assert client.indices.exists(index=f"{index}-1700000000000")


def test_replace_will_not_break_other_aliases(cluster_url, client, index, films):
    client.indices.create(index=index, body={"aliases": {f"{index}-live": {}}})
    with pytest.raises(IngestError, match="would break its aliases"):
        load(films(1), cluster_url, index, replace=True)


@pytest.mark.parametrize("name", ["*", "_all", "a,b", "a/b", "Films", "", ".."])
def test_a_name_that_is_not_one_index_is_refused(gateway, name, films):
    with pytest.raises(IngestError, match="cannot name an index"):
        load(films(1), gateway(lambda request: (500, {})), name)
