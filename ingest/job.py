"""Stream JSON Lines into an index."""

import gzip
import json
import lzma
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opensearchpy import OpenSearch, OpenSearchException, helpers

from index_mappings import index_body
from ingest.errors import IngestError

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Summary:
    read: int
    indexed: int
    rejected: int

    @property
    def ok(self) -> bool:
        return not self.rejected


def read(file: File) -> Iterator[dict[str, Any]]:
    """Stream a file's documents."""
    path = Path(file)
    opener: Any = {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix, open)
    with opener(path, "rt", encoding="utf-8-sig") as lines:
        yield from (json.loads(line) for line in lines if line.strip())


def load(
    source: File | Iterable[File] | Iterable[Mapping[str, Any]],
    url: str,
    index: str,
    *,
    body: Mapping[str, Any] | None = None,
) -> Summary:
    """Create `index` if it is absent, load files or dicts into it, and refresh it."""

    def documents() -> Iterator[Mapping[str, Any]]:
        for item in [source] if isinstance(source, str | os.PathLike) else source:
            yield from [item] if isinstance(item, Mapping) else read(item)

    client = OpenSearch(url, timeout=120)
    try:
        if not client.indices.exists(index=index):
            client.indices.create(index=index, body=body or index_body())
        indexed, rejected = helpers.bulk(
            client, documents(), index=index, stats_only=True, raise_on_error=False
        )
        client.indices.refresh(index=index)
    except OpenSearchException as error:
        raise IngestError(f"Loading {index} failed: {error}") from error
    return Summary(indexed + rejected, indexed, rejected)
