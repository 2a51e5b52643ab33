"""Every step of a ranking, as plain data for people, JSON and the console."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bridge.languages import language_of
from bridge.lexicon import Lexicon
from bridge.ranking.concordance import Concordance
from bridge.ranking.huffman import Tree, huffman_tree, weighted_path_length
from bridge.ranking.question import Question
from bridge.ranking.results import Expansion, Hit, Mode, Ranking
from bridge.ranking.wpl import title_similarity
from bridge.wsd import ScoredSense, SenseGraph


@dataclass(frozen=True)
class Word:
    word: str
    tag: str
    label: str
    parent: int
    kind: str | None
    role: str | None


@dataclass(frozen=True)
class ExplainedSense:
    name: str
    gloss: str
    lemmas: tuple[str, ...]
    score: float
    chosen: bool


@dataclass(frozen=True)
class ExplainedKeyword:
    word: str
    weight: float
    head: bool
    synonyms: list[str]
    confidence: Mapping[str, float]
    """Synonym -> how much of the keyword's weight it carries."""
    senses: list[ExplainedSense]


@dataclass(frozen=True)
class Mark:
    """A keyword or a synonym of it, at `title[start:end]`."""

    start: int
    end: int
    keyword: str
    synonym: bool


@dataclass(frozen=True)
class ExplainedTitle:
    title: str
    similarity: float
    """The paper's WPL similarity, from 0 to 1."""
    rank: int
    """From 1."""
    score: float
    signals: Mapping[str, float]
    marks: list[Mark]
    read: str | None = None
    """In mode `deep`, the text that the cross-encoder read of this hit."""


@dataclass(frozen=True)
class Explanation:
    query: str
    language: str
    mode: Mode
    words: list[Word]
    keywords: list[ExplainedKeyword]
    graph: SenseGraph
    tree: Tree
    question_wpl: float
    weights: Mapping[str, float]
    """A title's score is the sum of these times its signals."""
    titles: list[ExplainedTitle]
    """In the given order."""


def explain_keywords(
    lexicon: Lexicon,
    question: Question,
    expansions: Sequence[Expansion],
    senses: Sequence[Sequence[ScoredSense]],
) -> list[ExplainedKeyword]:
    def describe(sense: ScoredSense, word: str) -> ExplainedSense:
        synset = sense.synset
        lemmas = lexicon.lemmas(synset, (language_of(word) or question.language).code)
        return ExplainedSense(
            lexicon.name(synset), lexicon.gloss(synset), lemmas, sense.score, sense.chosen
        )

    return [
        ExplainedKeyword(
            keyword.word,
            keyword.weight,
            keyword.head,
            list(expansion.synonyms),
            expansion.synonyms,
            [describe(sense, keyword.word) for sense in scored],
        )
        for keyword, expansion, scored in zip(question.keywords, expansions, senses, strict=True)
    ]


def explain_titles(
    question: Question, hits: Sequence[Hit], ranking: Ranking
) -> list[ExplainedTitle]:
    if not hits:
        return []
    concordance = Concordance(question, ranking.expansions, hits)
    ranks = {position: rank for rank, position in enumerate(ranking.order, 1)}
    similarities = title_similarity(concordance).tolist()
    marks = find_marks(concordance, range(len(hits)))
    return [
        ExplainedTitle(
            hit.title,
            similarities[n],
            ranks[n],
            ranking.scores[n],
            {name: values[n] for name, values in ranking.signals.items()},
            marks[n],
            ranking.read.get(n),
        )
        for n, hit in enumerate(hits)
    ]


def find_marks(concordance: Concordance, fields: Iterable[int]) -> dict[int, list[Mark]]:
    """By field. The hits' titles come first, and then their bodies."""
    phrases, credit, literals, _ = concordance.keyword_phrases
    terms, keywords = concordance.terms, concordance.question.keywords
    marks: dict[int, list[Mark]] = {field: [] for field in fields}
    matches = (column.tolist() for column in concordance.keyword_matches)
    for position, field, phrase in zip(*matches, strict=True):
        if field in marks:
            origin = terms.text_starts[concordance.first_title + field]
            start, end = terms.starts[position], terms.ends[position + len(phrases[phrase]) - 1]
            keyword = keywords[credit[phrase].argmax()].word
            marks[field].append(
                Mark(int(start - origin), int(end - origin), keyword, phrase >= literals)
            )
    return marks


def explain_ranking(
    question: Question,
    keywords: list[ExplainedKeyword],
    graph: SenseGraph,
    weights: Mapping[str, float],
) -> Explanation:
    return Explanation(
        query=question.text,
        language=question.language.code,
        mode=question.mode,
        words=[Word(t.word, *t.arc, t.kind, t.role) for t in question.tokens if t.arc],
        keywords=keywords,
        graph=graph,
        tree=huffman_tree([(keyword.word, keyword.weight) for keyword in keywords]),
        question_wpl=weighted_path_length([keyword.weight for keyword in keywords]),
        weights=weights,
        titles=[],
    )
