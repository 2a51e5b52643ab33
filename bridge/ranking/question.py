"""A parsed question: keywords, the head keyword and their weights (Liu et al. 2014, 1.1, 2.2)."""

import functools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from bridge.errors import UnsupportedQueryError
from bridge.languages import Language, language_of, language_of_word
from bridge.languages.parse import Span, Token
from bridge.lexicon import load_lexicon
from bridge.ranking.own_synonyms import SynonymFile, Synonyms, find_entries
from bridge.ranking.results import MAX_QUERY_CHARS, MAX_TITLE_CHARS, Mode
from bridge.text.folding import simplify
from bridge.text.stop_words import NEGATIONS, STOP_WORDS, is_question_word

MAX_KEYWORDS = 32
HEAD_WEIGHT = 0.5
HEAD_WEIGHT_AMONG_WEAK = 0.9
WEAK_SHARE = 0.25

# The paper bars only pronouns, but a "subject" that is a verb or a number is a misparse.
_NAMING = ("noun", "adjective")


@dataclass(frozen=True)
class Keyword:
    token: Token
    weight: float
    """By the paper's rules. The blend goes by the word's vector instead."""
    head: bool

    @property
    def word(self) -> str:
        return self.token.word

    @property
    def asks(self) -> bool:
        """Whether it is a question word, which says nothing of the topic."""
        return self.token.kind == "pronoun" and is_question_word(self.word)


@dataclass(frozen=True)
class Question:
    text: str
    mode: Mode
    language: Language
    tokens: tuple[Token, ...]
    keywords: tuple[Keyword, ...]
    own_synonyms: Mapping[str, Synonyms]
    """From the user's files, by word. They hold whatever the sense."""


def supports(query: str) -> bool:
    """Whether `parse_question` will take the query."""
    return len(query) <= MAX_QUERY_CHARS and _segmented(query) is not None


def content_words(query: str) -> list[str]:
    """The words of a supported query as they are written, less its stop words."""
    if not (segmented := _segmented(query)):
        return []
    language, text, every = segmented
    spans: list[Span] = []
    singles_end = -1
    for token in language.tag(text, every):
        if not token.word[0].isalnum() or (token.word in STOP_WORDS and token.kind != "noun"):
            continue
        # The segmenter leaves a word that it does not know as single characters.
        is_single = len(token.word) == 1 and not language_of_word(token.word).is_spaced
        start = spans.pop()[0] if is_single and token.start == singles_end else token.start
        singles_end = token.end if is_single else -1
        spans.append((start, token.end))
    return [query[start:end] for start, end in spans]


@functools.lru_cache(maxsize=256)
def _segmented(query: str) -> tuple[Language, str, Sequence[Span]] | None:
    """Remembered, because a search needs it both to plan and to rank."""
    if (language := language_of(query)) is None:
        return None
    # Keywords are compared with titles, so no more than a title's length is read.
    text = simplify(query[:MAX_TITLE_CHARS])
    return language, text, language.segment(text)


def parse_question(query: str, files: Sequence[SynonymFile] = (), mode: Mode = "blend") -> Question:
    """An entry of one of the `files` stays one word. Only mode `paper` runs the parser."""
    if len(query) > MAX_QUERY_CHARS:
        raise UnsupportedQueryError(
            f"The query has {len(query):,} characters; the limit is {MAX_QUERY_CHARS:,}."
        )
    if not (segmented := _segmented(query)):
        raise UnsupportedQueryError("The query is not made of Chinese or English words.")
    language, text, spans = segmented
    if is_paper := mode == "paper":
        spans = _for_parser(text, spans, language.segment_for_parser(text))
    else:
        spans = [part for span in spans for part in _parts(text, span)]
    entries = dict(find_entries(text, spans, files)) if files else {}
    read = language.parse if is_paper else language.tag
    tokens, own = read(text, _overlaid(spans, entries)), {}
    for at, token in enumerate(tokens):
        if synonyms := entries.get((token.start, token.end)):
            own[token.word] = synonyms
            # The tagger knows nothing of the user's acronyms, symbols and phrases.
            if text[token.start : token.end].isupper() or not token.word.isalnum():
                tokens[at] = replace(token, kind="noun")
    return Question(query, mode, language, tuple(tokens), weigh(select_keywords(tokens)), own)


def with_parse(question: Question) -> Question:
    """The same keywords, with the roles, head and weights that the dependency parse gives them."""
    if question.mode == "paper":
        return question
    spans = [(token.start, token.end) for token in question.tokens]
    parsed = question.language.parse(simplify(question.text[:MAX_TITLE_CHARS]), spans)
    roles = dict(zip(question.tokens, parsed, strict=True))
    weighed = {k.word: k for k in weigh([roles[keyword.token] for keyword in question.keywords])}
    return replace(
        question,
        tokens=tuple(replace(own, arc=new.arc, role=new.role) for own, new in roles.items()),
        keywords=tuple(replace(weighed[k.word], token=k.token) for k in question.keywords),
    )


def _for_parser(text: str, usual: Sequence[Span], own: Sequence[Span]) -> list[Span]:
    """The parser's own words, unless it has cut up one that has a sense, such as 病原体."""
    starts, ends = {start for start, _ in own}, {end for _, end in own}
    whole = [
        (a, b) for a, b in usual if a in starts and b in ends and load_lexicon().senses(text[a:b])
    ]
    return _overlaid(own, whole)


def _overlaid(spans: Sequence[Span], longer: Collection[Span]) -> list[Span]:
    return sorted([*(s for s in spans if not any(a <= s[0] < b for a, b in longer)), *longer])


def _parts(text: str, span: Span) -> list[Span]:
    start, end = span
    at = _seam(text[start:end])
    return [(start, start + at), (start + at, end)] if at else [span]


@functools.lru_cache(maxsize=1 << 14)
def _seam(word: str) -> int:
    return language_of_word(word).seam(word, lambda part: load_lexicon().senses(part))


def select_keywords(tokens: Sequence[Token]) -> list[Token]:
    kept = [token for token in tokens if token.kind]
    # The paper drops an opening root verb ("list ...", 推荐...), but one word must remain.
    if len(kept) > 1 and kept[0] is tokens[0] and (kept[0].kind, kept[0].role) == ("verb", "HED"):
        del kept[0]
    # A query of nothing but stop words ("to be or not to be") means them all.
    if all(token.word in NEGATIONS for token in kept):
        return [token for token in tokens if any(map(str.isalnum, token.word))]
    return kept


def find_head(keywords: Sequence[Token]) -> Token | None:
    """The keyword that contributes most: the paper's four rules in order, then the last noun."""
    rules = (
        lambda token: token.role == "SBV" and token.kind in _NAMING,
        lambda token: token.role == "POB" and token.kind in _NAMING,
        lambda token: token.role == "VOB" and token.kind == "noun",
        lambda token: token.role == "HED" and token.kind not in ("verb", "pronoun"),
    )
    for rule in rules:
        if head := next(filter(rule, keywords), None):
            return head
    return next((token for token in reversed(keywords) if token.kind == "noun"), None)


def weigh(tokens: Sequence[Token]) -> tuple[Keyword, ...]:
    """One keyword for each distinct word, with weights that sum to 1."""
    head = find_head(tokens)
    distinct: dict[str, Token] = {head.word: head} if head else {}
    for token in tokens:
        if len(distinct) < MAX_KEYWORDS:
            distinct.setdefault(token.word, token)
    shares = {
        word: WEAK_SHARE if token.kind in ("pronoun", "verb") else 1.0
        for word, token in distinct.items()
        if token is not head
    }
    if not head:
        head_weight = 0.0
    elif not shares:
        head_weight = 1.0
    else:
        head_weight = HEAD_WEIGHT if max(shares.values()) > WEAK_SHARE else HEAD_WEIGHT_AMONG_WEAK
    total = sum(shares.values())
    return tuple(
        Keyword(token, head_weight, head=True)
        if token is head
        else Keyword(token, (1 - head_weight) * shares[token.word] / total, head=False)
        for token in sorted(distinct.values(), key=lambda token: token.start)
    )
