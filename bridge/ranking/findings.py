"""What ranking found in some of the hits, in terms that a person can check against their text."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bridge.ranking.concordance import Concordance
from bridge.ranking.evidence import Evidence
from bridge.ranking.explanation import Mark, find_marks
from bridge.ranking.passages import best_passage
from bridge.ranking.question import Question
from bridge.ranking.results import Hit, Ranking

TELLING_COSINE = 0.45

How = Literal["title", "title_synonym", "engine", "meaning", "body", "body_synonym", "missing"]


@dataclass(frozen=True)
class Finding:
    keyword: str
    how: How
    """The best way in which the hit has the keyword. `engine` is by the index's own analyzer."""
    text: str = ""
    """As the hit spells it."""


@dataclass(frozen=True)
class Findings:
    keywords: list[Finding]
    title_marks: list[Mark]
    passage: str
    passage_marks: list[Mark]


def find(
    question: Question, hits: Sequence[Hit], ranking: Ranking, positions: Collection[int]
) -> dict[int, Findings]:
    concordance = Concordance(question, ranking.expansions, hits)
    evidence = Evidence(concordance, np.ones(len(hits)))
    marks = find_marks(concordance, [*positions, *(len(hits) + hit for hit in positions)])
    found = {}
    for hit in positions:
        passage, in_body = best_passage(evidence, hit), marks[len(hits) + hit]
        start = concordance.field(len(hits) + hit).find(passage)
        shown = [
            replace(mark, start=mark.start - start, end=mark.end - start)
            for mark in in_body
            if start <= mark.start and mark.end <= start + len(passage)
        ]
        keywords = list(_keywords(evidence, hit, marks[hit], in_body))
        found[hit] = Findings(keywords, marks[hit], passage, shown)
    return found


def _keywords(
    evidence: Evidence, hit: int, in_title: Sequence[Mark], in_body: Sequence[Mark]
) -> Iterator[Finding]:
    concordance = evidence.concordance
    is_paper = concordance.question.mode == "paper"  # it reads no body, and has no vectors
    closest = [] if is_paper else evidence.meaning.closest_words(hit)

    def marked(
        word: str, marks: Sequence[Mark], field: int, hows: tuple[How, How]
    ) -> Finding | None:
        own = min((m for m in marks if m.keyword == word), key=lambda m: m.synonym, default=None)
        text = concordance.field(field)
        return Finding(word, hows[own.synonym], text[own.start : own.end]) if own else None

    for number, keyword in enumerate(concordance.question.keywords):
        word, body = keyword.word, concordance.size + hit
        found = marked(word, in_title, hit, ("title", "title_synonym"))
        if not found and concordance.title_keywords[hit, number]:
            found = Finding(word, "engine")
        if not (found or is_paper):
            found = marked(word, in_body, body, ("body", "body_synonym"))
        if not found and closest and closest[number][1] >= TELLING_COSINE:
            found = Finding(word, "meaning", closest[number][0])
        if found or not keyword.asks:
            yield found or Finding(word, "missing")
