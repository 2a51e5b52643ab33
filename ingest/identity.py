"""Ids for rows that have none, and what happens when ids, URLs or contents repeat."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from hashlib import blake2b
from typing import Literal
from zlib import crc32

import msgspec

from ingest.documents import encode
from ingest.rows import Document, Reject
from ingest.summary import Tally

Dedupe = Literal["url", "content"]
Repeats = Literal["reject", "last"]

_SITE = re.compile(r"^\w+://[^/?#]*")
_ANCHOR = re.compile(r"#(?![/!]).*")  # `#/` and `#!` are routes to different pages


class Ledger:
    """A 32-bit number for each key seen, in 12 bytes a key. A dict would take ten times that.

    A key is known by 80 bits of its hash: 16 choose a bucket, and 64 are kept there.
    """

    def __init__(self) -> None:
        self._buckets: defaultdict[bytes, bytearray] = defaultdict(bytearray)

    def _find(self, key: bytes) -> tuple[bytearray, int, bool]:
        """The key's bucket, the offset of its number there, and whether it is new."""
        digest = blake2b(key, digest_size=10).digest()
        bucket, mark = self._buckets[digest[:2]], digest[2:]
        at = bucket.find(mark)
        while at > 0 and at % 12:
            at = bucket.find(mark, at + 1)
        if at >= 0:
            return bucket, at + 8, False
        bucket += mark + b"\0\0\0\0"
        return bucket, len(bucket) - 4, True

    def first(self, key: bytes, number: int) -> int | None:
        """The number that `key` first came with, or None if it is new."""
        bucket, at, new = self._find(key)
        if not new:
            return int.from_bytes(bucket[at : at + 4])
        bucket[at:] = number.to_bytes(4)
        return None

    def count(self, key: bytes) -> int:
        """How often `key` has been counted, this time included."""
        bucket, at, _ = self._find(key)
        count = int.from_bytes(bucket[at : at + 4]) + 1
        bucket[at : at + 4] = count.to_bytes(4)
        return count


def _url_key(document: Document) -> bytes:
    url = str(document.fields.get("url") or "").strip()
    return _SITE.sub(lambda site: site[0].lower(), _ANCHOR.sub("", url)).rstrip("/").encode()


def _content_key(document: Document) -> bytes:
    parts = [" ".join(str(document.fields.get(name, "")).split()) for name in ("title", "text")]
    return encode(parts) if any(parts) else b""


_KEYS: dict[Dedupe, Callable[[Document], bytes]] = {"url": _url_key, "content": _content_key}


def _made_id(document: Document, copies: Ledger) -> str:
    """A hash of the content, so that it survives a rerun, a moved file and reordered rows."""
    canonical = msgspec.json.encode(msgspec.json.decode(document.source), order="sorted")
    digest = blake2b(canonical, digest_size=12).hexdigest()
    copy = copies.count(digest.encode())
    return digest if copy == 1 else f"{digest}-{copy}"


def identify(
    items: Iterable[Document | Reject], tally: Tally, dedupe: Collection[Dedupe], repeats: Repeats
) -> Iterator[Document]:
    """The documents to send, each with an id. Every other row is accounted for in `tally`."""
    ids, copies = Ledger(), Ledger()
    pages = [(key, Ledger()) for kind, key in _KEYS.items() if kind in dedupe]
    for item in items:
        if isinstance(item, Reject):
            tally.read += item.row is not None
            tally.reject(item)
            continue
        tally.read += 1
        if any((key := key_of(item)) and seen.count(key) > 1 for key_of, seen in pages):
            tally.duplicates += 1
        elif not item.id:
            item.id = _made_id(item, copies)
            yield item
        elif (earlier := ids.first(item.id.encode(), checksum := crc32(item.source))) is None:
            yield item
        elif repeats == "last":
            item.replaces = True
            yield item
        elif earlier == checksum:
            tally.repeated += 1
        else:
            reason = (
                f"repeated id {item.id!r}: an earlier row has it, with other content. "
                "Give each row its own id, or let later rows win with --repeats last"
            )
            tally.reject(item.rejected(reason))
