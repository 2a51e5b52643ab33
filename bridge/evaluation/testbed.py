"""The index that is searched, and the search that each query becomes."""

import contextlib
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import ingest
from bridge.config import DEFAULT_PROFILE, Profile, read_template
from bridge.errors import SensebridgeError
from bridge.evaluation.collection import Collection
from bridge.evaluation.searching import first_pages, search_path
from bridge.evaluation.templates import SAMPLE_SEARCH, matching, sources_in, usual_template
from bridge.languages import ENGLISH, language_of
from bridge.protocol.messages import Json
from bridge.search import Request
from index_mappings import index_body
from ingest.cluster import Cluster, ClusterError

Analysis = Literal["default", "tuned", "sensebridge"]

FIELDS = ("title", "text")
_ONE_COPY = {"number_of_shards": 1, "number_of_replicas": 0}


@dataclass(frozen=True)
class Testbed:
    url: str
    index: str
    template: Json
    headers: Mapping[str, str]
    judged_only: bool = False

    def request(self, collection: Collection, query: str, whole: bool = True) -> Request:
        body = first_pages(self.template, collection.queries[query], whole)
        if self.judged_only:
            judged = {"ids": {"values": list(collection.grades[query])}}
            body["query"] = {"bool": {"must": body["query"], "filter": judged}}
        return Request.json(search_path(self.index), body, self.headers)


@contextlib.contextmanager
def open_testbed(
    collection: Collection,
    url: str,
    *,
    index: str | None = None,
    profile: Profile = DEFAULT_PROFILE,
    analysis: Analysis = "default",
    template: Path | None = None,
    judged_only: bool = False,
) -> Iterator[Testbed]:
    """An existing index, only read; or the corpus in a new one, which is deleted afterwards."""
    own_template = read_template(template.read_bytes(), str(template)) if template else None
    with contextlib.ExitStack() as stack:
        try:
            cluster = Cluster(url, ingest.Credentials.from_environment(), 1, patience=0)
            stack.callback(cluster.close)
            if index is not None:
                sample = cluster.attempt("POST", search_path(index), SAMPLE_SEARCH)
                search = usual_template(profile, sources_in(sample))
            else:
                body, search = _analysed(analysis, collection)
                index = f"sensebridge-eval-{secrets.token_hex(4)}"
                stack.callback(_delete, cluster, index)
                _load(collection, url, index, body)
        except ingest.IngestError as error:
            raise SensebridgeError(str(error)) from error
        yield Testbed(cluster.url, index, own_template or search, cluster.headers, judged_only)


def _load(collection: Collection, url: str, index: str, body: Json) -> None:
    if collection.corpus is None:
        raise SensebridgeError(
            f"{collection.name} comes with no documents. Name the index that holds them with "
            "--index, or their file with --corpus."
        )
    try:
        # The order of arrival breaks tied scores, so one sender gives the same figures each run.
        summary = ingest.load(collection.corpus, url, index, body=body, concurrency=1)
    except ClusterError as error:
        if "serverless" not in str(error) or body.get("settings") != _ONE_COPY:
            raise
        # Elastic's Serverless chooses the shards and replicas itself.
        _load(collection, url, index, {"mappings": body["mappings"]})
        return
    except ingest.IngestError as error:
        raise _unloaded(str(error)) from error
    if not summary.ok:
        raise _unloaded(f"{summary.first_rejects[0]}.")


def _unloaded(cause: str) -> SensebridgeError:
    options = " Those are options of `sensebridge ingest`: load it so, and give --index here."
    return SensebridgeError(f"The corpus did not load whole: {cause}{options * (' --' in cause)}")


def _delete(cluster: Cluster, index: str) -> None:
    # If the cluster has gone, the error that says so is already on its way.
    with contextlib.suppress(ingest.IngestError):
        cluster.attempt("DELETE", f"/{index}?ignore_unavailable=true")


def _analysed(analysis: Analysis, collection: Collection) -> tuple[Json, Json]:
    """A create-index body, and the search template that suits it."""
    if analysis == "sensebridge":
        return index_body(), matching(FIELDS)
    field: Json = {"type": "text"}
    search = matching(FIELDS)
    if analysis == "tuned":
        language = language_of(" ".join(collection.queries.values())) or ENGLISH
        analyzer = language.analyzer
        field["fields"] = {analyzer: {"type": "text", "analyzer": analyzer}}
        fields = [
            *(f"{name}.{analyzer}" for name in FIELDS),
            *(() if language.is_spaced else FIELDS),
        ]
        search = matching(fields, type="most_fields")
    return {
        "settings": _ONE_COPY,
        "mappings": {"dynamic": False, "properties": dict.fromkeys(FIELDS, field)},
    }, search
