"""Read a judged collection from a BEIR folder or a judgement file."""

from pathlib import Path

from bridge.errors import SensebridgeError
from bridge.evaluation.collection import Collection
from bridge.evaluation.judgements import NeedsTopicsError, parse_judgements
from bridge.evaluation.topics import read_topics, texts_for
from bridge.text_files import read_text


def read_collection(
    path: Path,
    *,
    queries: Path | None = None,
    corpus: Path | None = None,
    split: str = "test",
    encoding: str | None = None,
) -> Collection:
    """`path` is a BEIR folder or a judgement file. With no `queries`, that holds their texts."""
    name = path.resolve().name
    if path.is_dir():
        corpus = corpus or next(iter(sorted(path.glob("corpus.*"))), None)
        queries = queries or next(iter(sorted(path.glob("queries.*"))), None)
        path = _judgement_file(path, split)
    text = read_text(path, encoding, can_choose=True)
    try:
        judgements = parse_judgements(text, str(path), by_id=queries is not None)
    except NeedsTopicsError as error:
        raise SensebridgeError(f"{error} Give their texts with --queries.") from error
    grades: dict[str, dict[str, float]] = {}
    for query, id, grade in judgements:
        grades.setdefault(query, {})[id] = grade
    judged = [query for query, table in grades.items() if max(table.values()) > 0]
    if not judged:
        raise SensebridgeError(f"{path}: no document has a grade above 0, so no order is better.")
    topics = read_topics(queries, encoding) if queries else {query: query for query in judged}
    texts = texts_for(judged, topics)
    if missing := [query for query in judged if query not in texts]:
        known = f"Its own ids are like {next(iter(topics))!r}" if topics else "No query was found"
        raise SensebridgeError(
            f"{queries} has no text for {len(missing)} of the {len(judged)} queries in {path}, "
            f"such as {missing[0]!r}. {known}."
        )
    return Collection(name, texts, grades, corpus)


def _judgement_file(folder: Path, split: str) -> Path:
    beir = folder / "qrels" / f"{split}.tsv"
    others = list(folder.glob("*judgements*.csv"))
    if beir.is_file():
        return beir
    if len(others) == 1:
        return others[0]
    raise SensebridgeError(
        f"{folder} has no qrels/{split}.tsv. Name another --split, or the judgement file itself."
    )
