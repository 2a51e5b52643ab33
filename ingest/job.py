"""A load from start to end: read, identify, open the index, send, finish."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, suppress
from http import HTTPStatus
from itertools import chain, islice
from pathlib import Path
from typing import Any

from index_mappings import FORMAT_VERSION, Similarity, index_body
from ingest import bulk, schema, target
from ingest.cluster import Cluster, Credentials
from ingest.documents import SAMPLE_ROWS, Documents, Source
from ingest.errors import IngestError
from ingest.files import File
from ingest.identity import Dedupe, Repeats, identify
from ingest.options import ReadOptions
from ingest.rows import Document
from ingest.summary import Progress, Summary, Tally

BATCH_BYTES = 1024 * 1024
CONCURRENCY = 4
RETRY_SECONDS = 300.0
_SAMPLE_BYTES = 8 * 1024 * 1024


def load(
    source: Source,
    url: str,
    index: str,
    *,
    options: ReadOptions | None = None,
    similarity: Similarity | None = None,
    body: Mapping[str, Any] | None = None,
    replace: bool = False,
    dedupe: Collection[Dedupe] = (),
    repeats: Repeats = "reject",
    rejects: File | None = None,
    credentials: Credentials | None = None,
    batch_bytes: int = BATCH_BYTES,
    concurrency: int = CONCURRENCY,
    retry_seconds: float = RETRY_SECONDS,
    on_progress: Callable[[Progress], None] | None = None,
) -> Summary:
    """Create `index` if it is absent, load files or dicts into it, and refresh it.

    `body` is a create-index body to use in place of ours. Bad rows do not raise: they are counted,
    and written to the file `rejects` if one is named, so check `Summary.ok`. `IngestError` means
    that the load could not start or finish. Running it again is always safe.
    """
    started = time.monotonic()
    target.check_name(index)
    if body is not None and similarity:
        raise IngestError("Give a similarity or an index body of your own, not both.")
    tally = Tally(Path(rejects) if rejects else None)
    reader = Documents(source, options or ReadOptions(), tally.notes)
    _check_rejects_file(tally.rejects_file, reader)
    credentials = credentials or Credentials.from_environment()

    with closing(Cluster(url, credentials, concurrency, retry_seconds)) as cluster:
        documents = identify(reader, tally, dedupe, repeats)
        sample = _sample(documents)
        if not sample and tally.unreadable and not tally.rejected:
            raise IngestError("\n".join(f"{reject}." for reject in tally.first_rejects))
        if not sample and replace:
            raise IngestError(f"The input has no good rows, so {index} was not replaced.")
        request = body
        if request is None:
            request = schema.with_columns(index_body(similarity or "pivoted"), sample)

        if replace:
            destination = target.open_replacement(cluster, index, request)
        else:
            destination, existed = target.open_index(cluster, index, request)
            if existed:
                _note_existing(destination, similarity, body, tally)
        documents = chain(sample, documents)
        if "sensebridge" in destination.meta:
            documents = schema.fit(documents, destination.mappings, tally.notes)

        try:
            path = target.path_of(destination.name)
            with closing(bulk.send(documents, cluster, path, batch_bytes, concurrency)) as batches:
                for outcomes in batches:
                    _count(outcomes, tally)
                    if on_progress:
                        on_progress(Progress(tally.read, reader.bytes_read, reader.total_bytes))
        except BaseException:
            # One try only: if the cluster is away, the next run tidies up.
            cluster.patience = 0
            with suppress(IngestError):
                if replace:
                    target.discard(cluster, destination.name)
                else:
                    target.finish(cluster, destination)
            raise

        if replace and tally.lost:
            target.discard(cluster, destination.name)
            tally.notes.add(f"{index} was not replaced, because not every row could be loaded")
        else:
            target.finish(cluster, destination)
            if replace:
                target.switch(cluster, index, destination, tally.indexed, tally.notes)
    return tally.summary(index, time.monotonic() - started)


def preview(
    source: Source,
    rows: int,
    *,
    options: ReadOptions | None = None,
    dedupe: Collection[Dedupe] = (),
    repeats: Repeats = "reject",
) -> tuple[list[dict[str, Any]], Summary]:
    """The first documents as a new index would get them, and the account of those rows alone."""
    tally = Tally()
    reader = islice(Documents(source, options or ReadOptions(), tally.notes), rows)
    sample = list(identify(reader, tally, dedupe, repeats))
    mappings = schema.with_columns(index_body(), sample)["mappings"]
    documents = list(schema.fit(sample, mappings, tally.notes))
    _count([(document, HTTPStatus.CREATED, "") for document in documents], tally)
    return [document.as_dict() for document in documents], tally.summary("", 0)


def _sample(documents: Iterator[Document]) -> list[Document]:
    """Read before the cluster is touched, so that a wrong file leaves no index behind."""
    sample, size = [], 0
    for document in islice(documents, SAMPLE_ROWS):
        sample.append(document)
        size += len(document.source)
        if size > _SAMPLE_BYTES:
            break
    return sample


def _check_rejects_file(path: Path | None, reader: Documents) -> None:
    if path and path.exists() and any(i.path and path.samefile(i.path) for i in reader.inputs):
        raise IngestError(f"{path} is both an input and the rejects file. Choose another name.")


def _note_existing(
    index: target.Target, similarity: Similarity | None, body: object, tally: Tally
) -> None:
    ours = index.meta.get("sensebridge", {})
    outdated = ours.get("format", FORMAT_VERSION) != FORMAT_VERSION
    if outdated:
        tally.notes.add(
            f"{index.name} has mappings of format {ours['format']}, not {FORMAT_VERSION}"
        )
    if outdated or body is not None or similarity not in (None, ours.get("similarity")):
        tally.notes.add(f"{index.name} exists and keeps its mappings; --replace builds it anew")


def _count(outcomes: list[bulk.Outcome], tally: Tally) -> None:
    created = HTTPStatus.CREATED
    for document, status, refusal in outcomes:
        if refusal:
            tally.reject(document.rejected(refusal))
        elif document.replaces:
            tally.repeated += 1
        else:
            tally.indexed += 1
            tally.overwritten += status != created
