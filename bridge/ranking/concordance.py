"""The question and the hits as terms, and where the one occurs in the other.

A field is a hit's title or body: with `n` hits, fields 0 to `n - 1` are the titles. Counts have the
shape (2, hits, things counted), titles first. Everything past the terms themselves is computed on
first use, and shared by the signals.
"""

import bisect
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from bridge.kernels import Floats
from bridge.languages import language_of_word
from bridge.languages.parse import Token
from bridge.ranking.formulas import count
from bridge.ranking.phrases import Matches, Phrase, find_phrases
from bridge.ranking.question import Question
from bridge.ranking.results import MAX_BODY_CHARS, MAX_TITLE_CHARS, Expansion, Hit
from bridge.ranking.topic import Content, find_topic, unseen_matches
from bridge.text.segments import Segments, segment
from bridge.text.stop_words import STOP_WORDS, is_question_word
from bridge.text.terms import BREAK, cut

MAX_QUESTION_TERMS = 64
MIDDLING_BODY_TERMS = 40


class KeywordPhrases(NamedTuple):
    phrases: list[Phrase]
    """The distinct keywords, then the distinct synonyms."""
    credit: Floats
    """(phrases, keywords): how far each phrase stands for each keyword."""
    literals: int
    """How many of the phrases are keywords."""
    lone: list[int]
    """Which of them are synonyms of one Chinese character."""


class Concordance:
    def __init__(
        self, question: Question, expansions: Sequence[Expansion], hits: Sequence[Hit]
    ) -> None:
        self.question, self.expansions, self.size = question, expansions, len(hits)
        titles, bodies, _, in_titles, in_bodies = zip(*hits, strict=True)
        self._matches = in_titles + in_bodies
        self._kinds_of_match = {words: n for n, words in enumerate(dict.fromkeys(self._matches))}

        # The texts: the question, each keyword and its synonyms, the matched words, the fields.
        texts = [question.text]
        self.keyword_texts: list[int] = []
        for expansion in expansions:
            self.keyword_texts.append(len(texts))
            texts += [expansion.word, *expansion.synonyms]
        matched = sorted({word for words in self._kinds_of_match for word in words})
        self._matched_texts = {word: text for text, word in enumerate(matched, len(texts))}
        self.first_title = len(texts) + len(matched)
        texts += matched
        texts += [title[:MAX_TITLE_CHARS] for title in titles]
        texts += [body[:MAX_BODY_CHARS] for body in bodies]
        self.terms = terms = cut(texts)
        self.vocabulary = len(terms.stop)
        self.bounds = terms.bounds[self.first_title :]
        """Field `n` has the terms from `bounds[n]` up to `bounds[n + 1]`."""

        ids, ends = (
            terms.ids[: self.bounds[0]].tolist(),
            terms.bounds[: self.first_title + 1].tolist(),
        )
        self._ids_of: list[list[int]] = [ids[a : b - 1] for a, b in itertools.pairwise(ends)]
        self._question_starts: list[int] = terms.starts[: ends[1] - 1].tolist()

    def field(self, number: int) -> str:
        start, end = self.terms.text_starts[self.first_title + number :][:2].tolist()
        return self.terms.text[start : end - 1]

    def phrase(self, token: Token) -> Phrase:
        """The terms of the question that overlap a token. Matching these, not the token, makes
        a title equal to the question match in full, however either would be segmented."""
        return _trim(self._ids_of[0][self._overlap(token)])

    def _overlap(self, token: Token) -> slice:
        first = max(bisect.bisect_right(self._question_starts, token.start) - 1, 0)
        return slice(first, bisect.bisect_left(self._question_starts, token.end))

    @cached_property
    def words(self) -> Segments:
        """Of every text but the bodies."""
        return segment(self.terms, self.first_title + self.size)

    @cached_property
    def topic(self) -> list[int]:
        """The question's terms and breaks in order, less its stop words."""
        asked = self._ids_of[0]
        kept = [term == BREAK or not self.terms.stop[term] for term in asked]
        keywords = {keyword.word for keyword in self.question.keywords if not keyword.asks}
        for token in self.question.tokens:
            # Whole words decide where they are known: 的 is a stop word, but not in 目的.
            is_keyword = token.kind and token.word in keywords
            if is_keyword or not language_of_word(token.word).is_spaced:
                is_idle = token.word in STOP_WORDS or is_question_word(token.word)
                span = self._overlap(token)
                kept[span] = [token.word in keywords or not is_idle] * len(kept[span])
        topic = list(itertools.compress(asked, kept))
        return topic if any(topic) else asked

    @cached_property
    def slots(self) -> dict[int, int]:
        """The distinct terms of the topic, each with its place among them."""
        terms = list(dict.fromkeys(filter(None, self.topic)))[:MAX_QUESTION_TERMS]
        return {term: slot for slot, term in enumerate(terms)}

    @cached_property
    def content(self) -> Content:
        slot_of = np.full(self.vocabulary, -1, np.int32)
        for term, slot in self.slots.items():
            slot_of[term] = slot
        ids, bounds, found = find_topic(self.terms.ids, self.bounds, self.terms.stop, slot_of)
        return Content(ids, bounds, *found)

    @cached_property
    def brevity(self) -> float:
        """1 where the hits are only titles, and near 0 where they have long bodies."""
        in_bodies = len(self.content.ids) - int(self.content.bounds[self.size])
        return 1 / (1 + (in_bodies / self.size / MIDDLING_BODY_TERMS) ** 2)

    def _spelled(self, phrases: Sequence[Sequence[int]]) -> Floats:
        """(phrases, slots): 1 where the phrase has the term."""
        spelled = np.zeros((len(phrases), len(self.slots)))
        for row, phrase in enumerate(phrases):
            for term in self.slots.keys() & phrase:
                spelled[row, self.slots[term]] = 1
        return spelled

    @cached_property
    def _literal_counts(self) -> Floats:
        return count(self.content.fields, self.content.slots, self.size, len(self.slots))

    @cached_property
    def _matched_otherwise(self) -> Floats | None:
        """By slot: 1 where the engine matched a word that the field does not spell."""
        if not (texts := self._matched_texts):
            return None
        kinds = self._kinds_of_match
        unseen, is_any = unseen_matches(
            np.array([[word in words for word in texts] for words in kinds]),
            np.fromiter(map(kinds.__getitem__, self._matches), np.int32),
            self._spelled([self._ids_of[text] for text in texts.values()]),
            self._literal_counts,
        )
        return unseen if is_any else None

    @cached_property
    def term_counts(self) -> Floats:
        """By slot. A synonym stands in for its keyword's terms, by its confidence."""
        counts = self._literal_counts
        if self._matched_otherwise is not None:
            counts = np.maximum(counts, self._matched_otherwise)
        phrases, credit, literals, _ = self.keyword_phrases
        if (self.keyword_matches.phrases >= literals).any():
            spelled = np.minimum(credit[:literals].T @ self._spelled(phrases[:literals]), 1)
            stands_for = credit[literals:] @ spelled
            counts = np.maximum(counts, self.phrase_counts[:, :, literals:] @ stands_for)
        return counts

    @cached_property
    def keyword_phrases(self) -> KeywordPhrases:
        rows: dict[Phrase, int] = {}
        cells, lone = [], []
        for column, keyword in enumerate(self.question.keywords):
            if phrase := self.phrase(keyword.token):
                cells.append((rows.setdefault(phrase, len(rows)), column, 1.0))
        literals = len(rows)
        for column, first in enumerate(self.keyword_texts):
            synonyms = self.expansions[column].synonyms
            for text, (word, confidence) in enumerate(synonyms.items(), first + 1):
                # A word of a title answers for one keyword, never for two.
                if (phrase := _trim(self._ids_of[text])) and phrase not in rows:
                    lone += [len(rows)] * (len(word) == 1 and not language_of_word(word).is_spaced)
                    cells.append((rows.setdefault(phrase, len(rows)), column, confidence))
        credit = np.zeros((len(rows), len(self.question.keywords)))
        for row, column, confidence in cells:
            credit[row, column] = confidence
        return KeywordPhrases(list(rows), credit, literals, lone)

    @cached_property
    def keyword_matches(self) -> Matches:
        phrases, _, _, lone = self.keyword_phrases
        matches = find_phrases(phrases, self.terms.ids, self.bounds, self.vocabulary)
        if not lone:
            return matches
        # 影 stands for 电影 only as a word of its own, not inside 影响. Bodies are not segmented.
        words, is_lone = self.words, np.zeros(len(phrases), bool)
        is_word = np.zeros(len(self.terms.text), bool)
        is_lone[lone], is_word[words.starts] = True, words.ends - words.starts == 1
        kept = is_word[self.terms.starts.take(matches.positions)] >= is_lone[matches.phrases]
        return Matches(*(column[kept] for column in matches))

    @cached_property
    def phrase_counts(self) -> Floats:
        _, fields, found = self.keyword_matches
        phrases, _, literals, _ = self.keyword_phrases
        counts = count(fields, found, self.size, len(phrases))
        if (otherwise := self._matched_otherwise) is not None:
            spelled = self._spelled(phrases[:literals])
            covered = otherwise @ spelled.T >= np.maximum(spelled.sum(axis=1), 1)
            np.maximum(counts[:, :, :literals], covered, out=counts[:, :, :literals])
        return counts

    @cached_property
    def title_keywords(self) -> Floats:
        """(hits, keywords): 1 where the title has the keyword, less for only a synonym."""
        credit: Floats = np.minimum(np.sign(self.phrase_counts[0]) @ self.keyword_phrases.credit, 1)
        return credit


def _trim(ids: list[int]) -> Phrase:
    if BREAK not in ids:
        return tuple(ids)
    kept = [position for position, term in enumerate(ids) if term != BREAK]
    return tuple(ids[kept[0] : kept[-1] + 1]) if kept else ()
