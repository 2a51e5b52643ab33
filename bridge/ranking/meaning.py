"""How close in meaning the question and the titles are, by their words' vectors."""

import numpy as np
from propcache import cached_property

from bridge.kernels import Floats, Ints, kernel
from bridge.ranking.concordance import Concordance
from bridge.text.segments import segment
from bridge.text.terms import cut
from bridge.text.word_vectors import Packed, TextVectors, Vectors, cosines, normalise

CHANCE_COSINE, SURE_COSINE = 0.2, 0.5
SENSE_PULL = 0.5
"""How far the synonyms of its chosen sense turn a keyword's vector."""
ASKING_SHARE = 0.25


class Meaning:
    def __init__(self, concordance: Concordance) -> None:
        self._concordance = concordance
        self._vectors = TextVectors(concordance.terms, concordance.words)

    @cached_property
    def importance(self) -> Floats:
        """Each keyword's share of the question's meaning: a telling word has a long vector."""
        lengths = self._vectors.lengths.take(self._concordance.keyword_texts).tolist()
        keywords = zip(self._concordance.question.keywords, lengths, strict=True)
        sizes = [(size + 1e-9) * (ASKING_SHARE if word.asks else 1) for word, size in keywords]
        return np.asarray(np.array(sizes) / sum(sizes))

    @cached_property
    def similarity(self) -> Floats:
        """The cosine of each title's vector and the question's."""
        units = self._vectors.units
        found = np.vecdot(units[self._concordance.first_title :], units[0])
        return np.asarray(np.maximum(found, 0, dtype=np.float64))

    @cached_property
    def trust(self) -> float:
        """0 where even the closest title is no closer than chance would have it."""
        best = float(self.similarity.max())
        return min(max(best - CHANCE_COSINE, 0) / (SURE_COSINE - CHANCE_COSINE), 1)

    @cached_property
    def closeness(self) -> Vectors:
        """(distinct words, keywords): their cosine, with each keyword turned towards its sense."""
        concordance, vectors = self._concordance, self._vectors
        pulls = np.zeros((len(concordance.expansions), concordance.first_title), np.float32)
        for row, text in enumerate(concordance.keyword_texts):
            confidences = concordance.expansions[row].synonyms.values()
            share = SENSE_PULL / max(sum(confidences), 1)
            pulls[row, text : text + 1 + len(confidences)] = 1, *(share * c for c in confidences)
        turned = pulls @ vectors.units[: concordance.first_title]
        for vector in turned:
            normalise(vector)
        found = cosines(vectors.packed, turned)
        for column, keyword in enumerate(concordance.question.keywords):
            own = concordance.question.own_synonyms.get(keyword.word, {})
            for forbidden in (word for word, weight in own.items() if not weight):
                if len(keys := segment(cut([forbidden]), 1).keys) == 1:
                    found[vectors.keys == keys[0], column] = 0
        return found

    def closest_words(self, hit: int) -> list[tuple[str, float]]:
        """For each keyword, the word of a title that is closest to it, and their cosine."""
        words, text = self._concordance.words, self._concordance.terms.text
        first, end = words.bounds[self._concordance.first_title + hit :][:2]
        found = self.closeness[self._vectors.numbers[first:end]]
        return [
            (text[words.starts[first + at] : words.ends[first + at]], float(found[at, keyword]))
            for keyword, at in enumerate(found.argmax(axis=0) if len(found) else ())
        ]

    def soft_matches(self) -> tuple[Floats, Floats]:
        """How far each title has each keyword, and the share of each title that is asked for."""
        concordance, vectors = self._concordance, self._vectors
        bounds = concordance.words.bounds[concordance.first_title :]
        spelled = concordance.title_keywords.copy()
        return _soft_matches(bounds, vectors.numbers, vectors.packed, self.closeness, spelled)


@kernel
def _soft_matches(
    bounds: Ints, numbers: Ints, packed: Packed, closeness: Vectors, credit: Floats
) -> tuple[Floats, Floats]:
    """A word counts by the square of its cosine, if that is above chance."""
    focus = np.zeros(len(credit))
    for title in range(len(credit)):
        asked, whole = 0.0, 1e-9
        for word in numbers[bounds[title] : bounds[title + 1]]:
            best = 0.0
            for keyword in range(credit.shape[1]):
                cosine = min(closeness[word, keyword], 1.0)
                match = cosine * cosine * (cosine > CHANCE_COSINE)
                credit[title, keyword] = max(credit[title, keyword], match)
                best = max(best, match)
            asked += best * packed[word]["length"]
            whole += packed[word]["length"]
        focus[title] = asked / whole
    return credit, focus
