"""A judged collection: queries, grades, and perhaps the documents."""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import ingest
from bridge.errors import SensebridgeError
from bridge.evaluation.judgements import parse_csv
from bridge.text_files import read_text

_TREC_TOPIC = re.compile(r"<num>\s*(?:Number:)?\s*([^\s<]+).*?<title>\s*(?:Topic:)?([^<]*)", re.S)


@dataclass(frozen=True)
class Collection:
    name: str
    queries: Mapping[str, str]
    """Id -> text, of the queries that have a relevant document."""
    grades: Mapping[str, Mapping[str, int]]
    """Query id -> document id -> grade."""
    corpus: Path | None

    def sample(self, count: int | None, seed: int = 0) -> "Collection":
        """The same random `count` queries on every run."""
        if count is None or count >= len(self.queries):
            return self
        chosen = random.Random(seed).sample(sorted(self.queries), count)
        return replace(self, queries={id: self.queries[id] for id in chosen})


def read_collection(
    path: Path, *, queries: Path | None = None, corpus: Path | None = None, split: str = "test"
) -> Collection:
    """`path` is a BEIR folder or a judgement file. With no `queries`, that holds their texts."""
    name = path.resolve().name
    if path.is_dir():
        corpus = corpus or next(iter(sorted(path.glob("corpus.*"))), None)
        queries = queries or next(iter(sorted(path.glob("queries.*"))), None)
        path = _judgement_file(path, split)
    grades: dict[str, dict[str, int]] = {}
    for query, id, grade in parse_csv(path.read_bytes(), str(path)):
        grades.setdefault(query, {})[id] = grade
    judged = [query for query, table in grades.items() if max(table.values()) > 0]
    if not judged:
        raise SensebridgeError(f"{path}: no document has a grade above 0, so no order is better.")
    if queries is None and all(query.isdigit() for query in grades):
        raise SensebridgeError(
            f"{path} names its queries by number. Give their texts with --queries."
        )
    texts = _read_queries(queries) if queries else {query: query for query in judged}
    if missing := [query for query in judged if not texts.get(query)]:
        raise SensebridgeError(
            f"{queries} has no text for {len(missing)} of the queries in {path}, "
            f"such as {missing[0]!r}."
        )
    return Collection(name, {query: texts[query] for query in judged}, grades, corpus)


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


def _read_queries(path: Path) -> dict[str, str]:
    if {".jsonl", ".json", ".csv", ".parquet", ".xlsx"} & set(map(str.lower, path.suffixes)):
        try:
            return {row.get("_id", ""): row.get("text") or "" for row in ingest.read(path)}
        except ingest.IngestError as error:
            raise SensebridgeError(str(error)) from error
    text = read_text(path)
    pairs = _TREC_TOPIC.findall(text) or [line.split(maxsplit=1) for line in text.splitlines()]
    return {pair[0]: " ".join(pair[1].split()) for pair in pairs if len(pair) == 2}
