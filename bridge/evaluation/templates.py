"""A template is a search body with {{query}} in it. The console and `eval` search by one."""

import json
import re
from collections.abc import Sequence
from typing import Any

from bridge.config import PLACEHOLDER, Profile, read_template
from bridge.protocol.field_names import USUAL_BODIES, FieldRole, role_of
from bridge.protocol.fields import prose_fields
from bridge.protocol.messages import Json

SAMPLE_SEARCH = {"size": 30}
_SETTINGS = r"\w*(?:field|operator|type|mode|analyzer|order|path|modifier)"


def matching(fields: Sequence[str], **options: object) -> Json:
    return {"query": {"multi_match": {"query": PLACEHOLDER, "fields": list(fields), **options}}}


def usual_template(profile: Profile, sources: Sequence[Any]) -> Json:
    """The profile's, or else a plain search. `sources` are the hits of `SAMPLE_SEARCH`."""
    if profile.template:
        return read_template(profile.template, "`template`")
    return matching(_searched_fields(profile, sources), lenient=True)


def _searched_fields(profile: Profile, sources: Sequence[Any]) -> list[str]:
    found = prose_fields(sources)
    # Beside a title and a body that are named so, other fields are details.
    if {FieldRole.TITLE, FieldRole.BODY} <= set(map(role_of, found)):
        found = tuple(name for name in found if role_of(name) != FieldRole.UNKNOWN)
    usual = ["title", *USUAL_BODIES]
    named = [*filter(None, [profile.title]), *(profile.body or ())]
    if profile.body is not None:
        return named if profile.title else [*(found or usual)[:1], *named]
    # A few documents may not show a field that others have.
    return list(dict.fromkeys([*named, *usual[bool(profile.title) :], *found]))


def sources_in(answer: Any) -> list[Any]:
    hits = answer.get("hits", {}).get("hits", []) if isinstance(answer, dict) else []
    return [hit.get("_source") for hit in hits]


def fill(template: Any, text: str) -> Any:
    """The text goes into parsed strings, so it can never change the request's structure."""
    if isinstance(template, dict):
        return {key: fill(item, text) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, text) for item in template]
    return template.replace(PLACEHOLDER, text) if isinstance(template, str) else template


def template_of(body: Json, question: str) -> str | None:
    """An application's search as a template, if its question is a whole string in it."""
    asked = re.escape(json.dumps(question, ensure_ascii=False))
    page = {key: value for key, value in body.items() if key not in ("from", "search_after", "pit")}
    text = json.dumps(page, ensure_ascii=False, indent=2)
    # A key, a list of fields or a setting such as "and" may be spelled like the question.
    place = rf'^( *"(?!(?:{_SETTINGS})")[^\n]*": ){asked}(,?)$'
    text, count = re.subn(place, rf'\1"{PLACEHOLDER}"\2', text, flags=re.MULTILINE)
    return text if count else None
