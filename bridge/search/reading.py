"""From a window to the hits that ranking takes: their text, its score, and the words it matched."""

import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bridge.protocol.fields import Fields, choose_fields
from bridge.protocol.messages import Skip
from bridge.protocol.plan import Plan
from bridge.protocol.probes import is_title
from bridge.protocol.text import HitText, joined, read_columns
from bridge.protocol.text_query import within
from bridge.protocol.window import Window
from bridge.ranking.results import MAX_BODY_CHARS, MAX_TITLE_CHARS, Hit

log = logging.getLogger(__name__)

Matched = tuple[str, ...]


class ReadHits(NamedTuple):
    fields: Fields
    hits: list[Hit]


def read(plan: Plan, window: Window) -> ReadHits:
    """Raises `Skip` if there is nothing to rank by."""
    top = window.hits[: plan.profile.window]
    if not top:
        return ReadHits(Fields((), ()), [])
    columns = read_columns(top, plan.text_fields + window.found_fields, MAX_BODY_CHARS)
    searched = {**dict.fromkeys(window.found_fields, 1.0), **plan.text_query.searched}
    if not (fields := _fields(plan, columns, searched)):
        raise Skip("no_prose", list(searched))
    titles = joined(columns, fields.title, MAX_TITLE_CHARS)
    bodies = joined(columns, fields.body, MAX_BODY_CHARS)
    if not any(titles):
        if not any(bodies):
            raise Skip("no_readable_text", [*searched, *plan.patterns])
        if plan.profile.title:
            about = {"reason": plan.profile.index, "title": plan.profile.title}
            log.warning("no hit has the profile's `title` field; correct its name", extra=about)
    scores = _text_scores(plan, top)
    in_titles, in_bodies = zip(*_matches(plan, top, fields, bodies), strict=True)
    return ReadHits(fields, list(map(Hit, titles, bodies, scores, in_titles, in_bodies)))


def _fields(
    plan: Plan, columns: Mapping[str, Sequence[str]], searched: Mapping[str, float]
) -> Fields | None:
    """What the profile leaves open is worked out."""
    title, body = plan.profile.title, plan.profile.body
    if title:
        titles = tuple(name for name in columns if within(name, title))
    else:
        others = {name: column for name, column in columns.items() if name not in (body or ())}
        chosen = choose_fields(others, searched)
        if body is None:
            return chosen
        titles = chosen.title if chosen else ()
    if body is None:
        reached = (n for n in columns if n in searched or plan.text_query.patterns)
        body = tuple(name for name in reached if name not in titles)
    return Fields(titles, body)


def _text_scores(plan: Plan, hits: Sequence[HitText]) -> list[float]:
    if not plan.levels:
        return [hit.score for hit in hits]
    if not any(isinstance(hit.matched, dict) for hit in hits):
        raise Skip("old_engine")
    return [plan.levels.text_score(named_scores(hit)) for hit in hits]


def named_scores(hit: HitText) -> Mapping[str, float]:
    return hit.matched if isinstance(hit.matched, dict) else {}


def _matches(
    plan: Plan, hits: Sequence[HitText], fields: Fields, bodies: Sequence[str]
) -> list[tuple[Matched, Matched]]:
    """For each hit, the words that the engine matched in its title, and in its body."""
    in_title = {name: is_title(probe, fields.title) for name, probe in plan.probes.items()}
    # A probe of all fields does not say where, unless a hit has only a title.
    anywhere = {name for name, probe in plan.probes.items() if "*" in "".join(probe.fields)}
    known: dict[tuple[Matched, bool], tuple[Matched, Matched]] = {}
    found = []
    for hit, body in zip(hits, bodies, strict=True):
        if (key := (tuple(hit.matched), not body)) not in known:
            title: list[str] = []
            rest: list[str] = []
            for name in filter(in_title.__contains__, key[0]):
                is_titular = in_title[name] or (name in anywhere and not body)
                (title if is_titular else rest).append(plan.probes[name].word)
            known[key] = tuple(title), tuple(rest)
        found.append(known[key])
    return found
