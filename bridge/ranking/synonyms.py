"""The words that may stand for a keyword, given how likely each of its senses is."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from bridge.languages import language_of_word
from bridge.lexicon import Lexicon, Relation
from bridge.text.chinese_table import chinese_table
from bridge.text.stop_words import STOP_WORDS
from bridge.text.word_vectors import units_of
from bridge.wsd import ScoredSense

MAX_SYNONYMS = 4
MIN_STRENGTH = 0.05
"""A word that has the sense less often than this nearly always means something else."""
MIN_CONFIDENCE = 0.1
MIN_LOOSE_COSINE, MIN_NEIGHBOUR_COSINE = 0.15, 0.78
LISTED_CONFIDENCE = 0.7
MIN_SHORT_FORM_COSINE, MIN_SHORTENED_COSINE = 0.5, 0.65
USUAL_MEANING = 0.25
"""The lead in chance that a listed word's first meaning has over its others."""


class _Candidate(NamedTuple):
    word: str
    strengths: Mapping[int, float]
    """By each synset that it shares with the keyword: how often it has that sense."""
    cosine: float
    likeness: float
    """The cosine, and more for each Chinese character that the two words share."""


class _Meaning(NamedTuple):
    """A line of the list of everyday synonyms."""

    words: Sequence[str]
    synsets: Collection[int]


def of_chosen_senses(
    lexicon: Lexicon, word: str, senses: Sequence[ScoredSense]
) -> dict[str, float]:
    """As in the paper, where each counts as the keyword itself."""
    return {
        other: 1.0
        for sense in senses
        if sense.chosen
        for other, strength in lexicon.synonyms(
            word, sense.synset, language_of_word(word).code
        ).items()
        if strength >= MIN_STRENGTH
        and other not in STOP_WORDS
        and _is_a_word(other)
        and not (len(other) == 1 and other in word)
    }


def is_listed(word: str) -> bool:
    return word in _everyday()


def turn_on_the_sense(lexicon: Lexicon, word: str) -> bool:
    """Whether `accepted` needs the word's senses."""
    if is_listed(word):
        return len(_meanings(lexicon, word)) > 1
    return bool(_candidates(lexicon, word))


def accepted(lexicon: Lexicon, word: str, senses: Sequence[ScoredSense]) -> dict[str, float]:
    """Those that a person would accept, each with its confidence, the best first."""
    chances = {sense.synset: sense.score for sense in senses}
    if is_listed(word):
        meanings = _meanings(lexicon, word)
        odds = [sum(chances.get(synset, 0) for synset in meaning.synsets) for meaning in meanings]
        odds[0] += USUAL_MEANING
        others = meanings[odds.index(max(odds))].words[:MAX_SYNONYMS]
        return dict.fromkeys(others, LISTED_CONFIDENCE)
    bar, found = language_of_word(word).synonym_bar, {}
    for other, strengths, cosine, likeness in _candidates(lexicon, word):
        chance = sum(chances.get(synset, 0) for synset in strengths)
        both = sum(chances.get(synset, 0) * strength for synset, strength in strengths.items())
        if chance >= bar.chance and likeness + both**0.5 / 2 >= bar.total:
            found[other] = (min(chance, 1) * cosine) ** 0.5
    return {o: found[o] for o in sorted(found, key=lambda o: -found[o])[:MAX_SYNONYMS]}


def of_any_sense(lexicon: Lexicon, word: str) -> dict[str, float]:
    """The word's base forms, and the close words of all its senses, the closest first."""
    bases = [lexicon.sense_table.lemmas[reading.sense] for reading in lexicon.readings(word)]
    listed = (other for line in _everyday().get(word, ()) for other in line)
    close = {c.word: c.cosine for c in _members(lexicon, word, 0) if c.cosine >= MIN_LOOSE_COSINE}
    found = _neighbours(word) | close | {other: 1.0 for other in (*bases, *listed) if other != word}
    return {o: MIN_CONFIDENCE * found[o] ** 0.5 for o in sorted(found, key=lambda o: -found[o])}


def _neighbours(word: str) -> dict[str, float]:
    """Chinese words with nearly the same vector. They may be siblings: 星期二 for 星期一."""
    table = chinese_table()
    if len(word) < 2 or not table.is_common(word):
        return {}
    near = [table.words[number] for number in table.neighbours[table.numbers[word]].tolist()]
    found = zip(near, _cosines(word, near), strict=True)
    return {o: cosine for o, cosine in found if cosine >= MIN_NEIGHBOUR_COSINE and word not in o}


@functools.cache
def _everyday() -> Mapping[str, Sequence[Sequence[str]]]:
    """For each word, the lines that have it."""
    lines = defaultdict(list)
    for line in files("bridge.ranking").joinpath("everyday_zh.txt").read_text("utf-8").splitlines():
        for word in (words := line.partition("#")[0].split()):
            lines[word].append(words)
    return dict(lines)


@functools.lru_cache(maxsize=1 << 12)
def _meanings(lexicon: Lexicon, word: str) -> list[_Meaning]:
    """Of a listed word. Each takes those of its synsets that no earlier one's words have."""
    lines = [[other for other in line if other != word] for line in _everyday()[word]]
    unclaimed, meanings = set(lexicon.senses(word)), []
    # Chinese often shortens a word to one of its characters: 价 for 价格.
    short = [c for c in word if c != word and unclaimed.intersection(lexicon.senses(c))]
    close = (cosine >= MIN_SHORT_FORM_COSINE for cosine in _cosines(word, short))
    lines[0] += [c for c in itertools.compress(short, close) if c not in lines[0]]
    for line in lines:
        shared = unclaimed & {s for o in line for s in lexicon.senses(o)} if lines[1:] else set()
        meanings.append(_Meaning(line, shared))
        unclaimed -= shared
    return meanings


@functools.lru_cache(maxsize=1 << 15)
def _candidates(lexicon: Lexicon, word: str) -> tuple[_Candidate, ...]:
    """Those that would clear the bar in some context."""
    bar = language_of_word(word).synonym_bar
    return tuple(
        found
        for found in _members(lexicon, word, bar.strength)
        if found.cosine >= bar.cosine
        and found.likeness + max(found.strengths.values()) ** 0.5 / 2 >= bar.total
    )


def _members(lexicon: Lexicon, word: str, least_strength: float) -> list[_Candidate]:
    """The words of all its senses that people write."""
    shared: dict[str, dict[int, float]] = defaultdict(dict)
    language, reworded = language_of_word(word), _reworded(word)
    for synset in lexicon.senses(word):
        members = lexicon.synonyms(word, synset, language.code)
        for other, strength in (*members.items(), *_shortened(lexicon, word, synset, members)):
            is_written = language.is_written(other) or other in reworded
            if strength >= least_strength and _is_a_word(other) and is_written:
                shared[other][synset] = strength
    kept = [other for other in shared if not language.repeats(other, word)]
    return [
        _Candidate(other, shared[other], cosine, cosine + language.look_alike(word, other))
        for other, cosine in zip(kept, _cosines(word, kept), strict=True)
    ]


def _reworded(word: str) -> set[str]:
    """A compound with an everyday synonym for its start or its end: 计算机病毒 for 电脑病毒."""
    return {
        word.replace(part, other)
        for size in range(2, len(word))
        for part in (word[:size], word[-size:])
        for line in _everyday().get(part, ())
        for other in line
    }


def _is_a_word(word: str) -> bool:
    return not language_of_word(word).is_spaced or (len(word) > 1 and word not in STOP_WORDS)


def _shortened(
    lexicon: Lexicon, word: str, synset: int, members: Mapping[str, float]
) -> Iterator[tuple[str, float]]:
    """People say "refrigerator" where WordNet has "electric refrigerator", a kind of one."""
    if lasts := {phrase.rpartition(" ")[2]: s for phrase, s in members.items() if " " in phrase}:
        others, relations = lexicon.synset_table.relations.row(synset)
        for parent in others[relations == Relation.HYPERNYM].tolist():
            for kind in lexicon.lemmas(parent, "en"):
                # A tent is a collapsible shelter, but nobody says "shelter" for it.
                if kind in lasts and _cosines(word, [kind])[0] >= MIN_SHORTENED_COSINE:
                    yield kind, members.get(kind, lasts[kind])


def _cosines(word: str, others: Sequence[str]) -> list[float]:
    if not others:
        return []
    units = units_of([word, *others])
    return list(np.minimum(units[1:] @ units[0], 1).tolist())
