"""From files or dicts to checked documents. Nothing here needs a cluster."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from typing import Any, cast
from uuid import UUID

import msgspec

from ingest import columns, decoding, files
from ingest.errors import IngestError
from ingest.files import File
from ingest.formats import Reading
from ingest.options import ReadOptions
from ingest.rows import Document, Fields, Notes, Reject, Row, place

Source = File | Iterable[File] | Iterable[Mapping[str, Any]]

SAMPLE_ROWS = 1000
_MAX_ID_BYTES = 512  # the engine refuses the whole batch over one longer id


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays
        return value.tolist()
    if hasattr(value, "isoformat"):  # pandas' timestamps
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


encode = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode


class Documents:
    """One pass over a source, which knows how far it has got."""

    def __init__(self, source: Source, options: ReadOptions, notes: Notes) -> None:
        self._options, self._notes = options, notes
        self._renaming = lru_cache(256)(lambda names: columns.renaming(names, options))
        self.bytes_read = 0
        self.total_bytes: int | None = None
        self.inputs: list[files.Input] = []
        single = isinstance(source, str | os.PathLike | Mapping)
        items = iter(cast(Iterable[Any], [source] if single else source))
        first = list(islice(items, 1))
        self._dicts: Iterable[Any] = ()
        if first and isinstance(first[0], str | os.PathLike):
            self.inputs = [i for f in chain(first, items) for i in files.find_inputs(f, notes)]
            if all(source.size is not None for source in self.inputs):
                self.total_bytes = sum(source.size or 0 for source in self.inputs)
        else:
            self._dicts = chain(first, items)

    def __iter__(self) -> Iterator[Document | Reject]:
        rows = chain.from_iterable(map(self._read, self.inputs)) if self.inputs else self._given()
        return map(self._document, rows)

    def _advance(self, count: int) -> None:
        self.bytes_read += count

    def _read(self, source: files.Input) -> Iterator[Row | Reject]:
        reading = Reading(str(source.path or "standard input"), self._options, self._notes)
        return self._with_columns(files.read_input(source, reading, self._advance), reading.file)

    def _given(self) -> Iterator[Row | Reject]:
        for number, item in enumerate(self._dicts, 1):
            if isinstance(item, Mapping):
                yield Row("documents", number, {str(key): value for key, value in item.items()})
            else:
                yield Reject("documents", number, "the item is not a dict", repr(item))

    def _with_columns(self, rows: Iterator[Row | Reject], file: str) -> Iterator[Row | Reject]:
        """JSON has no header, so look ahead until the rows have shown the columns that we need."""
        seen: list[Row | Reject] = []
        names: dict[str, None] = {}
        problem = None
        for row in islice(rows, SAMPLE_ROWS):
            seen.append(row)
            if isinstance(row, Row) and not names.keys() >= row.fields.keys():
                names |= dict.fromkeys(row.fields)
                if not (problem := columns.missing_columns(list(names), self._options)):
                    break
        if not seen:
            self._notes.add("A file has no rows", file)
        return iter([Reject(file, None, problem)]) if problem else chain(seen, rows)

    def _document(self, row: Row | Reject) -> Document | Reject:
        if not isinstance(row, Row):
            return row
        given = row.fields
        renamed = self._renaming(tuple(given))
        fields = {field: given[column] for field, column in renamed} if renamed else given.copy()
        try:
            identifier = _identifier(fields.pop("_id", None))
            if self._options.html and isinstance(fields.get("text"), str):
                fields |= _from_html(fields)
            for field in ("title", "text"):
                if type(fields.get(field, "")) is not str:
                    fields[field] = _prose(field, fields[field])
            document = Document(row.file, row.line, identifier, fields, encode(fields))
        except UnicodeEncodeError:
            return Reject(row.file, row.line, decoding.BAD_BYTES, given)
        except RecursionError:
            return Reject(row.file, row.line, "the row nests too deeply", "")
        except (TypeError, ValueError) as error:
            return Reject(row.file, row.line, str(error), given)
        if not fields.get("title") and not fields.get("text"):
            self._notes.add("A row has no title and no text", place(row.file, row.line))
        return document


def _identifier(value: Any) -> str:
    """The id as text, or "" if the row has none."""
    if type(value) is not str:
        if isinstance(value, dict) and value.keys() == {"$oid"}:  # MongoDB's exports
            value = value["$oid"]
        if hasattr(value, "tolist"):
            value = value.tolist()
        if value is None or value != value:  # pandas marks a gap with NaN
            return ""
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal | UUID):
            raise ValueError(f"the id must be text or a number, not {type(value).__name__}")
    identifier = str(value).strip()
    if identifier.startswith('="') and identifier.endswith('"'):
        identifier = identifier[2:-1]  # how exports stop Excel from dropping leading zeros
    if len(identifier.encode()) > _MAX_ID_BYTES:
        raise ValueError(f"the id is longer than the engine's limit of {_MAX_ID_BYTES} bytes")
    return identifier


def _prose(field: str, value: Any) -> Any:
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, dict):
        raise ValueError(f"the {field} is an object, where text was expected")
    return str(value) if isinstance(value, int | float | Decimal) else value


def _from_html(fields: Fields) -> Fields:
    from ingest.formats import pages  # slow to import

    page = pages.extract(fields["text"])
    return {name: value for name, value in page.items() if name == "text" or not fields.get(name)}


def read(
    source: Source,
    options: ReadOptions | None = None,
    *,
    on_reject: Callable[[Reject], None] | None = None,
) -> Iterator[dict[str, Any]]:
    """Stream documents as dicts, with `_id` where the row has an id.

    A bad row raises `IngestError`, unless `on_reject` is there to take it.
    """
    for item in Documents(source, options or ReadOptions(), Notes()):
        if isinstance(item, Document):
            yield item.as_dict()
        elif on_reject:
            on_reject(item)
        else:
            raise IngestError(f"{item}.")
