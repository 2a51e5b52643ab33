"""Which column is the id, the title, the text and the URL."""

import unicodedata
from collections.abc import Container, Iterable, Sequence

from ingest.options import ReadOptions

# Where a row has several of a field's names, the earliest wins.
_USUAL_NAMES = {
    "_id": ("_id", "id"),
    "title": ("title", "标题", "標題"),
    "text": ("text", "body", "content", "contents", "正文", "内容", "內容"),
    "url": ("url", "网址", "網址", "链接", "連結"),
}


def _chosen(options: ReadOptions) -> dict[str, str]:
    columns = (options.id_column, options.title_column, options.text_column, options.url_column)
    return {field: name for field, name in zip(_USUAL_NAMES, columns, strict=True) if name}


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip("\ufeff").strip().casefold()


def find_fields(names: Sequence[str], options: ReadOptions) -> dict[str, str]:
    """The column that holds each field, for the fields that are present."""
    folded = {_fold(name): name for name in reversed(names)}
    chosen = _chosen(options)
    taken = {_fold(name) for name in chosen.values()}
    found = {}
    for field, usual in _USUAL_NAMES.items():
        wanted = [chosen[field]] if field in chosen else [n for n in usual if n not in taken]
        for name in wanted:
            if column := name if name in names else folded.get(_fold(name)):
                found[field] = column
                break
    return found


def missing_columns(names: Sequence[str], options: ReadOptions) -> str | None:
    """Why these columns cannot be loaded, if they cannot."""
    found = find_fields(names, options)
    for field, name in _chosen(options).items():
        if field not in found:
            return f"there is no column {name!r}. The columns are {listed(names)}"
    if "title" in found or "text" in found:
        return None
    return (
        f"there is no title or text column among {listed(names)}. "
        "Add a header, or name the columns with --title-column and --text-column"
    )


def renaming(names: Sequence[str], options: ReadOptions) -> list[tuple[str, str]]:
    """Pairs of field and column, or none if nothing changes. Other columns keep their names."""
    found = find_fields(names, options)
    renamed = dict(found)
    # An id column stays readable in the document too. The engine forbids that for `_id` alone.
    moved = {column for field, column in found.items() if field != "_id" or _fold(column) == "_id"}
    for name in names:
        if name not in moved:
            clashes = name in _USUAL_NAMES
            renamed[unused(name, {*names, *renamed}) if clashes else name] = name
    return [] if list(renamed) == list(renamed.values()) else list(renamed.items())


def unused(name: str, taken: Container[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def listed(names: Iterable[str], most: int = 12) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")
