"""Sense-tagged test sets: Senseval's lexical samples, and Raganato et al.'s all-words format."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from bridge.errors import SensebridgeError
from bridge.lexicon import Pos
from bridge.lexicon.wordnet import POS_OF_TYPE
from bridge.text_files import read_text

_TAGS: dict[str, Pos] = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r", **POS_OF_TYPE}
_WORD = re.compile(r"\w+(?:-\w+)*")


@dataclass(frozen=True)
class Instance:
    label: tuple[str, ...]  # what precedes the sense keys on its line of a key file
    lemma: str
    pos: Pos
    words: Sequence[str]  # its whole text in lower case, without punctuation
    place: int


def read_instances(path: Path) -> list[Instance]:
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
        instances = [*_lexical_sample(root), *_all_words(root)]
    except ElementTree.ParseError as error:
        raise SensebridgeError(
            f"{path} is not well-formed XML: {error}. Give the data file first, then the key."
        ) from error
    except KeyError as error:
        raise SensebridgeError(
            f"{path} has an instance with a missing or unknown {error}. Each needs an id, a "
            "lemma, a part of speech and, in a lexical sample, a <head>."
        ) from error
    if not instances:
        raise SensebridgeError(
            f"{path} has no <instance> inside a <lexelt> or a <text>. "
            "Give a Senseval lexical sample or an all-words data file."
        )
    return instances


def read_key(path: Path, instances: Sequence[Instance]) -> Mapping[tuple[str, ...], set[str]]:
    """The right answers, by instance label."""
    width = len(instances[0].label)
    key = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        fields = line.partition("!!")[0].split()
        if 0 < len(fields) <= width:
            raise SensebridgeError(
                f"{path}, line {number}: expected an instance and its sense keys, "
                f"as in '{' '.join(instances[0].label)} bank%1:14:00::'."
            )
        if fields:
            key[tuple(fields[:width])] = set(fields[width:])
    return key


def write_key(path: Path, answers: Mapping[tuple[str, ...], str]) -> None:
    lines = (f"{' '.join(label)} {answer}\n" for label, answer in answers.items())
    try:
        path.write_text("".join(lines), encoding="utf-8")
    except OSError as error:
        raise SensebridgeError(
            f"Cannot write {path}: {error.strerror}. Choose another --out."
        ) from error


def _lexical_sample(root: ElementTree.Element) -> Iterator[Instance]:
    for lexelt in root.iter("lexelt"):
        item = lexelt.attrib["item"]
        lemma, _, tag = item.rpartition(".")
        for instance in lexelt.iter("instance"):
            words: list[str] = []
            places: dict[str, int] = {}
            for context in instance.iter("context"):
                words += _WORD.findall((context.text or "").lower())
                for child in context:
                    places.setdefault(child.tag, len(words))
                    words += [_form(child), *_WORD.findall((child.tail or "").lower())]
            yield Instance((item, instance.attrib["id"]), lemma, _TAGS[tag], words, places["head"])


def _all_words(root: ElementTree.Element) -> Iterator[Instance]:
    for text in root.iter("text"):
        tokens = [
            token
            for token in text.iter()
            if token.tag == "instance" or (token.tag == "wf" and _WORD.search(_form(token)))
        ]
        words = [_form(token) for token in tokens]
        for place, token in enumerate(tokens):
            if token.tag == "instance":
                tags = token.attrib
                yield Instance((tags["id"],), tags["lemma"], _TAGS[tags["pos"]], words, place)


def _form(token: ElementTree.Element) -> str:
    return (token.text or "").strip().lower().replace("_", " ")
