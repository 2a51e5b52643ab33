"""One search's hits as rows, each with its place in the engine's order and in the new one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from bridge.config import Profile
from bridge.protocol.field_names import USUAL_BODIES
from bridge.protocol.fields import Fields, choose_fields, prose_fields
from bridge.protocol.refusals import member, parse
from bridge.protocol.text import HitText, joined, read_columns
from bridge.ranking.explanation import Mark
from bridge.ranking.findings import Finding, Findings
from bridge.ranking.results import MAX_TITLE_CHARS
from bridge.search import Outcome


@dataclass(frozen=True)
class Piece:
    """A run of text. Offsets would not do: Python counts code points, and JavaScript UTF-16."""

    text: str
    keyword: str | None = None
    synonym: bool = False


@dataclass(frozen=True)
class ListedHit:
    index: str | None
    id: str | None
    title: list[Piece]
    excerpt: list[Piece]
    engine_rank: int | None
    """From 1. None for a hit that only widening brought in."""
    rank: int | None
    engine_score: float | None
    score: float | None = None
    """As the client gets it."""
    parts: Mapping[str, float] = field(default_factory=dict)
    """What that score is the sum of."""
    findings: Sequence[Finding] = ()
    was_read: bool = False
    """By the model of mode `deep`."""


@dataclass(frozen=True)
class Listing:
    rows: list[ListedHit]
    """The window, and whatever else is on the page."""
    engine: list[ListedHit]
    rescored: list[ListedHit]
    total: Any


class _Name(msgspec.Struct):
    index: str | None = msgspec.field(name="_index", default=None)
    id: str | None = msgspec.field(name="_id", default=None)
    score: float | None = msgspec.field(name="_score", default=None)


def list_hits(
    outcome: Outcome,
    start: int,
    profile: Profile,
    explain: Callable[[set[int]], Mapping[int, Findings]] = lambda _: {},
    parts: Mapping[int, Mapping[str, float]] | None = None,
) -> Listing:
    """`start` is the search's `from`. `explain` is given the positions of the hits on show."""
    result = outcome.result
    order = [placed.position for placed in result.order]
    found = member(parse(outcome.response), "hits")
    page = dict(enumerate(member(found, "hits") or (), start))
    positions = [order[place] if place < len(order) else place for place in page]
    findings = explain({at for at in (*page, *positions) if at < len(order)})
    rows: dict[int, ListedHit] = {}
    for rank, (at, score) in enumerate(result.order, 1):
        hit, name = result.hits[at], msgspec.json.decode(result.raw_hits[at], type=_Name)
        own = findings.get(at) or Findings([], [], hit.body[:MAX_TITLE_CHARS], [])
        rows[at] = ListedHit(
            name.index,
            name.id,
            _pieces(hit.title, own.title_marks),
            _pieces(own.passage, own.passage_marks),
            engine_rank=at + 1,
            rank=rank,
            engine_score=name.score,
            score=score,
            parts=(parts or {}).get(at, {}),
            findings=own.keywords,
            was_read=bool(result.ranking and at in result.ranking.read),
        )
    fields = result.fields or _fields_of(list(page.values()), profile)
    for at, sent in zip(positions, page.values(), strict=True):
        row = rows.get(at) or _unranked(sent, at + 1, fields)
        rows[at] = replace(row, score=member(sent, "_score"))
    engine, rescored = [rows[at] for at in page], [rows[at] for at in positions]
    return Listing(list(rows.values()), engine, rescored, member(found, "total"))


def against(widened: Listing, literal: Listing) -> Listing:
    """The widened hits, beside what the engine finds for the words as they were written."""
    before = {(row.index, row.id): row for row in literal.rows}
    after = {}
    for row in widened.rows:
        old = before.get((row.index, row.id))
        rank, score = (old.engine_rank, old.engine_score) if old else (None, None)
        after[row.index, row.id] = replace(row, engine_rank=rank, engine_score=score)
    engine = [after.get((row.index, row.id), replace(row, rank=None)) for row in literal.engine]
    rescored = [after[row.index, row.id] for row in widened.rescored]
    return Listing(list(after.values()), engine, rescored, widened.total)


def titles_of(hits: Sequence[Any], profile: Profile) -> dict[str, str]:
    """By id."""
    fields = _fields_of(hits, profile)
    rows = (_unranked(hit, 0, fields) for hit in hits)
    return {row.id: "".join(p.text for p in row.title or row.excerpt) for row in rows if row.id}


def _values(hit: Any) -> HitText:
    return HitText(0.0, values=(member(hit, "fields") or {}) | (member(hit, "_source") or {}))


def _fields_of(page: Sequence[Any], profile: Profile) -> Fields:
    """What to show of a search that ranking did not read."""
    hits = list(map(_values, page))
    found = prose_fields([hit.values for hit in hits])
    chosen = choose_fields(read_columns(hits, found, MAX_TITLE_CHARS), dict.fromkeys(found, 1))
    title, body = chosen or Fields((), USUAL_BODIES)
    own_body = body if profile.body is None else profile.body
    return Fields((profile.title,) if profile.title else title, own_body)


def _unranked(hit: Any, rank: int, fields: Fields) -> ListedHit:
    columns = read_columns([_values(hit)], ["", *fields.title, *fields.body], MAX_TITLE_CHARS)
    title, body = (_pieces(joined(columns, names, MAX_TITLE_CHARS)[0], ()) for names in fields)
    return ListedHit(
        member(hit, "_index"), member(hit, "_id"), title, body, rank, rank, member(hit, "_score")
    )


def _pieces(text: str, marks: Sequence[Mark]) -> list[Piece]:
    """Of marks that overlap, the first wins, then a literal match, then the longest."""
    pieces, done = [], 0
    for mark in sorted(marks, key=lambda mark: (mark.start, mark.synonym, -mark.end)):
        if mark.start >= done:
            pieces.append(Piece(text[done : mark.start]))
            pieces.append(Piece(text[mark.start : mark.end], mark.keyword, mark.synonym))
            done = mark.end
    return [piece for piece in (*pieces, Piece(text[done:])) if piece.text]
