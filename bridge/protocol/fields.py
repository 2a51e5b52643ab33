"""Which fields are a hit's title and body, going by the search, their names and the hits' text."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bridge.config import fits
from bridge.protocol.field_names import USUAL_TITLES, FieldRole, base_of, role_of
from bridge.protocol.prose import is_prose

MAX_FIELDS = 16
SAMPLE_HITS = 10
MAX_TITLE_BYTES = 240
"""Of a usual value, for a field whose name does not call it a title."""
_MAX_PATHS = 500
_MAX_DEPTH = 6

Names = tuple[str, ...]


class Fields(NamedTuple):
    title: Names
    """One field, or its languages and sub-fields."""
    body: Names


def prose_fields(sources: Sequence[Any], patterns: Sequence[str] = ("*",)) -> Names:
    """The fields that match a pattern and hold words in these documents, likeliest title first."""
    values: dict[str, list[str]] = {}
    for source in sources:
        for path, text in _strings(source, "", _MAX_DEPTH):
            if path in values or len(values) < _MAX_PATHS:
                values.setdefault(path, []).append(text[:300])

    def has_words(path: str, texts: list[str]) -> bool:
        if (role := role_of(path)) != FieldRole.UNKNOWN:
            return role > FieldRole.LABEL
        return any(" " in text or not text.isascii() for text in texts) and is_prose(texts)

    found = (
        path
        for path, texts in values.items()
        if any(fits(pattern, path) for pattern in patterns) and has_words(path, texts)
    )
    return tuple(sorted(found, key=lambda path: (-role_of(path), path))[:MAX_FIELDS])


def text_paths(sources: Sequence[Any]) -> list[str]:
    """Every field that holds a string in these documents."""
    paths = {path for source in sources for path, _ in _strings(source, "", _MAX_DEPTH)}
    return sorted(paths, key=lambda path: (-role_of(path), path))[:_MAX_PATHS]


def _strings(value: Any, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value:
        yield path, value
    elif isinstance(value, list) and depth:
        for item in value[:3]:
            yield from _strings(item, path, depth - 1)
    elif isinstance(value, dict) and depth:
        for key, item in value.items():
            yield from _strings(item, f"{path}.{key}" if path else key, depth - 1)


def choose_fields(
    columns: Mapping[str, Sequence[str]], searched: Mapping[str, float]
) -> Fields | None:
    """None if what is searched holds no prose.

    `columns` has each field's text, hit by hit, and `searched` the boosts of those that the search
    reaches. One that it does not reach can still be the title.
    """
    texts = {
        name: values for name, column in columns.items() if (values := [*filter(None, column)])
    }
    reached = [name for name in texts if name in searched]
    prose = [name for name in texts if _holds_prose(name, texts[name])]
    if reached and not set(reached) & set(prose):
        return None

    def merit(name: str) -> tuple[Any, ...]:
        values = texts[name]
        # Labels repeat, and a field that few hits have is a poor title too.
        variety = round(len(set(values)) / len(columns[name]) + 0.2)
        return role_of(name), variety, searched.get(name, 0), -_usual_bytes(values)

    titles = [
        name
        for name in prose
        if role_of(name) >= FieldRole.HEADING
        or (role_of(name) > FieldRole.LABEL and _usual_bytes(texts[name]) <= MAX_TITLE_BYTES)
    ]
    # A short text that is searched is a title already, which only a real one should displace.
    if any(name in searched for name in titles):
        titles = [name for name in titles if name in searched or name == USUAL_TITLES[0]]
    if not titles:
        return Fields((), tuple(reached))
    base = base_of(best := max(titles, key=merit))
    title = tuple(name for name in texts if base_of(name) == base or texts[name] == texts[best])
    return Fields(title, tuple(name for name in reached if name not in title))


def _holds_prose(name: str, values: Sequence[str]) -> bool:
    role = role_of(name)
    if role in (FieldRole.UNKNOWN, FieldRole.NAME):
        return is_prose(values[: 3 * SAMPLE_HITS])
    return role != FieldRole.CODE


def _usual_bytes(values: Sequence[str]) -> float:
    return statistics.median(len(value.encode()) for value in values[: 3 * SAMPLE_HITS])
