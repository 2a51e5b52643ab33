"""Find the places where a text gives one thing two names, as encyclopedia entries do.

The patterns favour precision: a name must be bounded by punctuation, quotes or a function word.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import rjieba

from bridge.lexicon.cedict import COMMON_HAN
from bridge.text.stop_words import STOP_WORDS

MAX_HAN_NAME = 14  # characters
MAX_ENGLISH_NAME = 5  # words
QUOTE_REACH = 30


@dataclass(frozen=True, slots=True)
class Alias:
    name: str
    alias: str
    quote: str  # the words that say so


def find_aliases(text: str) -> Iterator[Alias]:
    text = unicodedata.normalize("NFKC", text)
    found = (*_chinese(text), *_english(text), *_abbreviations(text))
    for name, alias, at in found:
        if name and alias and name.lower() != alias.lower():
            quote = text[max(at.start() - QUOTE_REACH, 0) : at.end() + QUOTE_REACH // 3]
            yield Alias(name, alias, " ".join(quote.split()))


Found = Iterator[tuple[str, str, re.Match[str]]]

# NFKC has already made full-width commas, colons and brackets ASCII.
_QUOTES = "“”\"'‘’「」『』《》"
_MARKER = (
    "(?:[又亦也或]被?[称稱]|[又亦]名|[又也]叫|[简簡俗别別通全旧舊古][称稱]|[别別俗学學]名)"
    "之?[为為作做是]?"
)
_CHINESE = re.compile(rf"{_MARKER}:? ?([^,。;:()!?\n]{{2,60}})(?=[,。;()\n]|$)")
_EARLIER_ALIAS = re.compile(rf"(?:{_MARKER}[^,。;()]*|\([^()]*\))[, ]*$")
_CLAUSE = re.compile(rf"([\w·-]+)([{_QUOTES}]?) ?[,(]? ?(?:以下|下|一般|通常|常|中文|英文)?$")
_SEPARATOR = re.compile("、|或者?|以及|/")
# jieba's tags for particles, prepositions, conjunctions, pronouns and adverbs.
_FUNCTION_TAGS = ("u", "p", "c", "r", "y", "d")
_CLAUSE_WORDS = frozenset("是的了在有为為被")


def _chinese(text: str) -> Found:
    for match in _CHINESE.finditer(text):
        name = _name_before(text[max(match.start() - 200, 0) : match.start()])
        for item in _SEPARATOR.split(match[1]) if name else ():
            alias = item.strip().removesuffix("等").strip(_QUOTES)
            if _is_name(alias):
                yield name, alias, match


def _name_before(text: str) -> str:
    """The name that `text` ends with, looking past any bracket or alias that follows it."""
    while earlier := _EARLIER_ALIAS.search(text):
        text = text[: earlier.start()]
    if not (clause := _CLAUSE.search(text)):
        return ""
    words, quoted = clause.groups()
    opens_sentence = text[: clause.start()].rstrip(" ")[-1:] in "。!?\n:"
    return words if (quoted or opens_sentence) and _is_name(words) else ""


def _is_name(text: str) -> bool:
    if not COMMON_HAN.search(text):
        return bool(re.fullmatch(r"[A-Za-z][\w.-]+(?: [\w.-]+){0,4}", text))
    if not 2 <= len(text) <= MAX_HAN_NAME or not re.fullmatch(r"[\w·-]+", text):
        return False
    words = rjieba.tag(text)
    # In a rare name the tagger mistakes single characters for function words, but seldom these.
    if "或" in text or not _CLAUSE_WORDS.isdisjoint(word for word, _ in words):
        return False
    if len(words) > 3 and words[0][1] == "v":  # a long phrase that opens with a verb is a clause
        return False
    return not any(len(word) > 1 and tag.startswith(_FUNCTION_TAGS) for word, tag in words)


_ENGLISH = re.compile(
    r"(?:,| ?\() ?(?:(?:also|otherwise|commonly|better|formerly) "
    r"(?:known as|called|termed|named|referred to as)|abbreviated(?: as| to)?|a\.?k\.?a\.?) "
    r"([^,;:().]{1,80}[^,;:().-])(?=[,;().]|$)",
    re.IGNORECASE,
)
_ENGLISH_WORDS = re.compile(r"(?:[A-Za-z0-9][\w'-]* )*[A-Za-z0-9][\w'-]*$")
_ARTICLE = re.compile(r"^(?:an?|the) ", re.IGNORECASE)


def _english(text: str) -> Found:
    for match in _ENGLISH.finditer(text):
        before = text[max(match.start() - 120, 0) : match.start()]
        run = _ENGLISH_WORDS.search(re.sub(r" ?\([^()]*\)$", "", before).rstrip(_QUOTES))
        words = run[0].split() if run else []
        stops = [place for place, word in enumerate(words) if word.lower() in STOP_WORDS]
        name = words[stops[-1] + 1 :] if stops else words
        for item in re.split(" or | and ", match[1]):
            alias = _ARTICLE.sub("", item.strip()).strip(_QUOTES).split()
            if max(len(name), len(alias)) <= MAX_ENGLISH_NAME and STOP_WORDS.isdisjoint(alias):
                yield " ".join(name), " ".join(alias), match


_ABBREVIATION = re.compile(r" \(([A-Z][A-Za-z]{0,6}[A-Z])s?\)")


def _abbreviations(text: str) -> Found:
    """A name and its initials, as in "magnetic resonance imaging (MRI)"."""
    for match in _ABBREVIATION.finditer(text):
        # Each letter opens a word, except that "of", "and" and the like may be passed over.
        initials = r"[ -](?:(?:of|and|for|the|in|on) )*".join(rf"{c}[a-z0-9]*" for c in match[1])
        before = text[max(match.start() - 120, 0) : match.start()]
        if name := re.search(rf"(?<![\w-]){initials}$", before, re.IGNORECASE):
            yield name[0], match[1], match
