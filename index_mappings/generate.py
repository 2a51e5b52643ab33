"""The source of the JSON files. Run `python -m index_mappings.generate` after changing it."""

import json
import re
from itertools import chain
from pathlib import Path
from typing import Any

from opencc import OpenCC

from index_mappings import FORMAT_VERSION, SIMILARITIES, Similarity

_IDF = "return query.boost * (Math.log((field.docCount + 1.0) / (term.docFreq + 1.0)) + 1.0);"
# No floor, so a word that is in every document counts for almost nothing and needs no stop list.
_PIVOTED_IDF = "return query.boost * Math.log((field.docCount + 1.0) / term.docFreq);"
# A sloppy phrase has a frequency below 1, where the double logarithm goes negative.
_PIVOTED_TF = (
    "double tf = doc.freq < 1 ? doc.freq : 1 + Math.log(1 + Math.log(doc.freq)); "
    "double mean = (double) field.sumTotalTermFreq / field.docCount; "
    "return weight * tf / (0.7 + 0.3 * doc.length / mean);"
)
_SCORING: dict[Similarity, dict[str, Any]] = {
    "pivoted": {
        "type": "scripted",
        "weight_script": {"source": _PIVOTED_IDF},
        "script": {"source": _PIVOTED_TF},
    },
    "tfidf": {
        "type": "scripted",
        "weight_script": {"source": _IDF},
        "script": {"source": "return weight * Math.sqrt(doc.freq) / Math.sqrt(doc.length);"},
    },
    "bm25": {"type": "BM25"},
}
_HAN = (range(0x3400, 0xA000), range(0xF900, 0xFB00), range(0x20000, 0x32000))
# macOS stores an accent as its own character, and word processors curl apostrophes.
_TYPOGRAPHY = [*(f"\\u{mark:04x}=>" for mark in range(0x300, 0x330)), "’=>'"]


def simplified_forms() -> dict[str, str]:
    """Each Traditional character's Simplified form, Taiwan's and Hong Kong's variants included."""
    converters = [OpenCC(name) for name in ("t2s", "tw2s", "hk2s")]
    forms = {}
    for character in map(chr, chain(*_HAN)):
        changed = (form for c in converters if (form := c.convert(character)) != character)
        if form := next(changed, None):
            forms[character] = form
    # The engine applies the table once, so each chain must lead straight to its end.
    folded = {}
    for character in forms:
        path = [character]
        while (form := forms.get(path[-1])) and form not in path:
            path.append(form)
        end = min(path[path.index(form) :]) if form else path[-1]
        if end != character:
            folded[character] = end
    return folded


def _analyzer(*chinese: str) -> dict[str, Any]:
    return {
        "char_filter": ["folding"],
        "tokenizer": "standard",
        "filter": ["cjk_width", "lowercase", "asciifolding", "possessive", "stems", *chinese],
    }


def build(similarity: Similarity, forms: dict[str, str]) -> dict[str, Any]:
    pairs = [f"{traditional}=>{simplified}" for traditional, simplified in forms.items()]
    prose = {
        "type": "text",
        "analyzer": "characters_and_pairs",
        "search_analyzer": "characters_and_pairs",
        # With pairs, a phrase would be no more exact, only slower.
        "search_quote_analyzer": "characters",
    }
    analysis = {
        "analyzer": {
            "characters_and_pairs": _analyzer("characters_and_pairs"),
            # For a query's `analyzer` option: it finds fewer documents, and suits long passages.
            "pairs": _analyzer("cjk_bigram"),
            "characters": _analyzer(),
        },
        "filter": {
            "possessive": {"type": "stemmer", "language": "possessive_english"},
            "stems": {"type": "stemmer", "language": "english"},
            "characters_and_pairs": {"type": "cjk_bigram", "output_unigrams": True},
        },
        "char_filter": {"folding": {"type": "mapping", "mappings": [*_TYPOGRAPHY, *pairs]}},
    }
    return {
        "mappings": {
            "_meta": {"sensebridge": {"format": FORMAT_VERSION, "similarity": similarity}},
            # A guessed type refuses later rows that differ. Unmapped fields stay in `_source`.
            "dynamic": False,
            "properties": {
                "title": prose,
                "text": prose,
                "url": {"type": "keyword", "ignore_above": 8191},
            },
        },
        "settings": {"similarity": {"default": _SCORING[similarity]}, "analysis": analysis},
    }


def render(body: dict[str, Any]) -> str:
    """Indented JSON, with each list on one line so that the character table hides nothing."""
    text = json.dumps(body, ensure_ascii=False, indent=2)
    return re.sub(r"\[\n[^\]]*\]", lambda m: re.sub(r"\n *", "", m[0]), text) + "\n"


if __name__ == "__main__":
    table = simplified_forms()
    for name in SIMILARITIES:
        Path(__file__).with_name(f"{name}.json").write_text(render(build(name, table)), "utf-8")
