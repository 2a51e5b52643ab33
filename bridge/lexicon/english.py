"""English surface forms, and how likely each sense of a form is.

WordNet's own lemmatiser strips suffixes at look-up time. Here the inflections are generated
once instead, so that any form costs one probe.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from bridge.lexicon.semcor import TaggedDocument
from bridge.lexicon.wordnet import Pos, WordNet

# The count that a lemma's first sense is granted before any is seen; sense k gets 1/k of it.
UNSEEN_COUNT = 1.0
# How many tagged uses of a form weigh as much as its lemmas' overall distribution.
FORM_SMOOTHING = 8.0
# How often a lemma of each kind is inflected, against how often it is bare.
INFLECTED_SHARE: dict[Pos, float] = {"n": 0.35, "v": 0.7, "a": 0.03, "r": 0.03}

_HISSING = re.compile(r"(s|x|z|ch|sh)$")
_CONSONANT_Y = re.compile(r"[^aeiou]y$")


def english_forms(
    wordnet: WordNet, semcor: Iterable[TaggedDocument]
) -> dict[str, dict[int, float]]:
    """P(sense | form) for every form, a sense being a place in `wordnet.senses`."""
    counts: dict[tuple[str, Pos], dict[int, float]] = defaultdict(dict)
    for number, sense in enumerate(wordnet.senses):
        counts[sense.lemma, sense.pos][number] = sense.count + UNSEEN_COUNT / sense.rank

    forms: dict[str, dict[int, float]] = defaultdict(dict)
    for (lemma, _), senses in counts.items():
        forms[lemma].update(senses)
    regular = ((form, *entry) for entry in counts for form in inflections(*entry))
    for form, lemma, pos in (*regular, *wordnet.irregular):
        for number, count in counts.get((lemma, pos), {}).items():
            forms[form].setdefault(number, count * INFLECTED_SHARE[pos])

    seen: Counter[tuple[str, int | None]] = Counter(
        token for document in semcor for sentence in document for token in sentence
    )
    for form, senses in forms.items():
        scale = FORM_SMOOTHING / sum(senses.values())
        mixed = {number: seen.get((form, number), 0) + n * scale for number, n in senses.items()}
        total = sum(mixed.values())
        forms[form] = {number: count / total for number, count in mixed.items()}
    return dict(forms)


def inflections(lemma: str, pos: Pos) -> Iterator[str]:
    """The regular inflections. Doubled consonants are in WordNet's lists of irregular ones."""
    if len(lemma) < 2 or pos == "r":
        return
    if pos == "n":
        yield _with_s(lemma)
        if lemma.endswith("man"):
            yield f"{lemma[:-3]}men"
    elif pos == "v":
        verb, space, particle = lemma.partition(" ")
        silent_e = verb.endswith("e") and not verb.endswith(("ee", "oe", "ye")) and len(verb) > 2
        gerund = f"{verb[:-1] if silent_e else verb}ing"
        for form in (_with_s(verb), _with_e(verb, "d"), gerund):
            yield form + space + particle
        if verb.endswith("o"):
            yield f"{verb}es{space}{particle}"
    elif lemma.isalpha() and len(lemma) <= 7:  # longer adjectives take "more"
        yield _with_e(lemma, "r")
        yield _with_e(lemma, "st")


def _with_s(word: str) -> str:
    return _with_e(word, "s") if _HISSING.search(word) or _CONSONANT_Y.search(word) else f"{word}s"


def _with_e(word: str, ending: str) -> str:
    stem = f"{word[:-1]}i" if _CONSONANT_Y.search(word) else word.removesuffix("e")
    return f"{stem}e{ending}"
