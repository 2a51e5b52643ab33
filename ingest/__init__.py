"""Load documents into Elasticsearch or OpenSearch."""

from ingest.errors import IngestError
from ingest.job import Summary, load, read

__all__ = ["IngestError", "Summary", "load", "read"]
