"""The part of a hit's body that says the most of the question, for a model or a person to read."""

import bisect
import re

from bridge.ranking.evidence import Evidence

LATER_START = 0.85
"""An opening says what a text is about, so another passage has to be clearly better."""
REPEAT, REACH = 0.1, 0.85

_SENTENCE_END = re.compile(r"[。！？；\n]+\s*|[.!?;]\s+")


def best_passage(evidence: Evidence, hit: int) -> str:
    """It starts with a sentence, or inside a long one at a matched word."""
    concordance = evidence.concordance
    terms, content, field = concordance.terms, concordance.content, concordance.size + hit
    body, length = concordance.field(field), concordance.question.language.passage_chars
    if len(body) <= length:
        return body
    own = slice(*content.fields.searchsorted([field, field + 1]))
    origin = terms.text_starts[concordance.first_title + field]
    offsets = (terms.starts.take(content.terms[own]) - origin).tolist()
    slots = content.slots[own].tolist()
    weights = (evidence.term_weights * (1 - evidence.in_title[hit] / 2)).tolist()

    def worth(start: int) -> float:
        """A match near the end would be cut off from what it says."""
        end = bisect.bisect(offsets, start + REACH * length)
        found = slots[bisect.bisect_left(offsets, start) : end]
        total = sum(weights[slot] for slot in set(found)) + REPEAT * sum(weights[s] for s in found)
        return float(total * (LATER_START if start else 1))

    sentences, starts = [0, *(match.end() for match in _SENTENCE_END.finditer(body))], [0]
    for offset in offsets:
        opening = max(sentences[bisect.bisect(sentences, offset) - 1], starts[-1])
        starts.append(offset if offset - opening > length // 2 else opening)
    start = max(dict.fromkeys(starts), key=worth)
    if start + length > len(body):  # there is room for what comes before
        start = min(start, sentences[bisect.bisect_left(sentences[:-1], len(body) - length)])
    return body[start : start + length]
