"""The ranking pipeline: question -> senses -> synonyms -> signals -> order."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bridge import wsd
from bridge.errors import SensebridgeError
from bridge.kernels import Floats
from bridge.languages import LANGUAGES
from bridge.lexicon import load_lexicon
from bridge.local.language_data import parser_folder
from bridge.ranking import expansion, explanation
from bridge.ranking.blend import added, weights_for
from bridge.ranking.concordance import Concordance
from bridge.ranking.deep import DEEP_SIGNALS, Models, Shortlist, fuse, make_shortlist
from bridge.ranking.evidence import Evidence
from bridge.ranking.own_synonyms import SynonymFile
from bridge.ranking.question import Question, parse_question, with_parse
from bridge.ranking.results import Expansion, Hit, Mode, Ranking, Weights
from bridge.ranking.signals import SIGNALS
from bridge.ranking.synonyms import of_any_sense
from bridge.ranking.wpl import title_similarity
from bridge.text.stop_words import STOP_WORDS

WARM_UP_STRIDE = 50


class Rescorer:
    """Re-sorts hits that you already hold, exactly as the proxy would.

    >>> hits = [Hit("Bicycle repair", score=2.0), Hit("Automobile repair", score=2.0)]
    >>> Rescorer().rank("car repair", hits).order
    [1, 0]

    `synonyms` are files in Solr, WordNet or Cilin format. `disambiguate` replaces the blend's way
    of choosing senses, and `models` those of mode `deep`. Instances share the language data and the
    models, and are safe to use from several threads.
    """

    def __init__(
        self,
        synonyms: Sequence[str | os.PathLike[str] | SynonymFile] = (),
        *,
        disambiguate: wsd.Method = wsd.disambiguate,
        models: Models | None = None,
    ) -> None:
        self._files = [s if isinstance(s, SynonymFile) else SynonymFile(s) for s in synonyms]
        self._lexicon = load_lexicon()
        self._methods = {"blend": disambiguate, "deep": disambiguate, "paper": wsd.pagerank_senses}
        self._models = models or Models()

    def warm(self, mode: Mode = "blend") -> None:
        """Load every language now, so that no query in that mode waits for them."""
        # WordNet's definitions hold most everyday words, so reading some fills the stem cache.
        glosses = self._lexicon.synset_table.glosses
        english = [glosses[n] for n in range(0, len(glosses), WARM_UP_STRIDE)]
        bodies = [" ".join(english[start::100]) for start in range(100)]
        for language in LANGUAGES.values():
            parser_folder(language.parser)  # `explain` should not have to download it
            self.rank(language.example, [Hit(language.example, body) for body in bodies])
            self.rank(language.example, [Hit(language.example)], mode=mode)

    def parse(self, query: str, mode: Mode = "blend") -> Question:
        """The part of `rank` that needs no hits, to do while they are being fetched."""
        question = parse_question(query, self._files, mode)
        expansion.look_up(self._lexicon, question)
        return question

    def rank(
        self,
        question: str | Question,
        hits: Sequence[Hit],
        *,
        mode: Mode = "blend",
        weights: Weights | None = None,
    ) -> Ranking:
        """Order the hits, given best first as the engine returned them."""
        return self._rank(self._parsed(question, mode), hits, weights)

    def shortlist(
        self, question: Question, hits: Sequence[Hit], weights: Weights | None, tokens: int
    ) -> tuple[Ranking, Shortlist | None]:
        """The quick part of `rank`. In mode `deep`, the rest is to score that list and `fuse`."""
        return self._shortlist(question, hits, _wanted(question, weights), tokens)

    def broaden(self, question: Question, expansions: Sequence[Expansion]) -> list[Expansion]:
        """With synonyms of any sense too. If all words are required, the rest pick the sense."""

        def broad(usual: Expansion) -> Expansion:
            own = question.own_synonyms.get(usual.word, {})
            loose = of_any_sense(self._lexicon, usual.word).items()
            more = {w: p for w, p in loose if w not in own and w not in usual.synonyms}
            return replace(usual, synonyms={**usual.synonyms, **more})

        return [broad(e) if e.word not in STOP_WORDS else e for e in expansions]

    def explain(
        self,
        question: str | Question,
        hits: Sequence[Hit],
        *,
        mode: Mode = "blend",
        weights: Weights | None = None,
    ) -> explanation.Explanation:
        """Do what `rank` does, and show each step."""
        parsed = with_parse(self._parsed(question, mode))
        ranking = self._rank(parsed, hits, weights, every_signal=True)
        explained = self.explain_question(parsed, hits, ranking, weights)
        return replace(explained, titles=explanation.explain_titles(parsed, hits, ranking))

    def explain_question(
        self, question: Question, hits: Sequence[Hit], ranking: Ranking, weights: Weights | None
    ) -> explanation.Explanation:
        """The steps before the titles, for a question that `with_parse` has been through."""
        lexicon, method = self._lexicon, self._methods[question.mode]
        senses = expansion.choose_senses(lexicon, method, question, hits, every=True)
        chosen = {
            keyword.word: [sense.synset for sense in own if sense.chosen]
            for keyword, own in zip(question.keywords, senses, strict=True)
        }
        targets = list(expansion.targets(lexicon, question.keywords).values())
        every_weight = weights_for(question.language.code, weights, question.mode)
        return explanation.explain_ranking(
            question,
            explanation.explain_keywords(lexicon, question, ranking.expansions, senses),
            wsd.sense_graph(lexicon, targets, expansion.context(question, hits), chosen),
            {name: every_weight[name] for name in ranking.signals},
        )

    def _parsed(self, question: str | Question, mode: Mode) -> Question:
        if mode not in self._methods:
            raise SensebridgeError(f"Unknown mode {mode!r}. Use blend, deep or paper.")
        if isinstance(question, str):
            return self.parse(question, mode)
        return question if question.mode == mode else self.parse(question.text, mode)

    def _rank(
        self,
        question: Question,
        hits: Sequence[Hit],
        overrides: Weights | None,
        every_signal: bool = False,
    ) -> Ranking:
        weights = _wanted(question, overrides, every_signal)
        ranking, shortlist = self._shortlist(question, hits, weights, self._models.tokens)
        return fuse(shortlist, self._models.score(shortlist)) if shortlist else ranking

    def _shortlist(
        self, question: Question, hits: Sequence[Hit], weights: Mapping[str, float], tokens: int
    ) -> tuple[Ranking, Shortlist | None]:
        started, lexicon = time.perf_counter(), self._lexicon
        senses = expansion.choose_senses(lexicon, self._methods[question.mode], question, hits)
        expand = partial(expansion.expand, lexicon, question)
        expansions = tuple(map(expand, question.keywords, senses))
        seconds = {"senses": time.perf_counter() - started}
        ranking = Ranking([], [0.0] * len(hits), question.language.code, expansions, {}, seconds)
        if not hits:
            return replace(ranking, signals={name: [] for name in weights}), None

        evidence = Evidence(Concordance(question, expansions, hits), _engine_scores(hits))
        if question.mode == "paper":
            ranking = added(
                ranking, {"wpl": title_similarity(evidence.concordance)}, weights, False
            )
        else:
            signals = {name: SIGNALS[name](evidence) for name in weights if name in SIGNALS}
            ranking = added(
                replace(ranking, brevity=evidence.concordance.brevity), signals, weights
            )
        seconds["signals"] = time.perf_counter() - started - seconds["senses"]
        if weights.keys().isdisjoint(DEEP_SIGNALS):
            return ranking, None
        return ranking, make_shortlist(ranking, evidence, weights, tokens)


def warm_without_lexicon() -> None:
    """Fetch the parsers and compile the signals' kernels, while the lexicon is being built."""
    for language in LANGUAGES.values():
        parser_folder(language.parser)
    question = parse_question("car")
    expansions, hits = [Expansion("car", 0, 3, {})], [Hit("car")]
    evidence = Evidence(Concordance(question, expansions, hits), _engine_scores(hits))
    for signal in SIGNALS.values():
        signal(evidence)


def _wanted(question: Question, overrides: Weights | None, every: bool = False) -> dict[str, float]:
    weights = weights_for(question.language.code, overrides, question.mode)
    return {name: weight for name, weight in weights.items() if weight or every}


def _engine_scores(hits: Sequence[Hit]) -> Floats:
    scores = np.array([hit.score for hit in hits], np.float64)
    if not np.isfinite(scores).all():
        raise SensebridgeError("Every hit's score must be a finite number.")
    return scores
