"""The whole compiler, on a WordNet of five synsets."""

import dataclasses

import pytest

from bridge.lexicon import arrays, open_lexicon
from bridge.lexicon.build import build_lexicon
from bridge.lexicon.cedict import parse_definition
from bridge.lexicon.corpora import Corpora, read_table
from bridge.lexicon.semcor import read_semcor
from bridge.lexicon.wordnet import FILES, read_wordnet
from bridge.wsd import Target, disambiguate

NOUNS = """\
  1 The licence comes first.
00000001 03 n 01 thing 0 002 ~ 00000002 n 0000 ~ 00000003 n 0000 | an entity
00000002 10 n 02 movie 0 film 0 001 @ 00000001 n 0000 | a story with an actor; "a film actor"
00000003 06 n 02 film 1 membrane 0 001 @ 00000001 n 0000 | a thin sheet of plastic
00000004 18 n 01 actor 0 000 | a performer in a movie
00000005 27 n 01 plastic 0 000 | the material of a membrane
"""
SENSES = """\
actor%1:18:00:: 00000004 1 0
film%1:06:01:: 00000003 2 1
film%1:10:00:: 00000002 1 2
membrane%1:06:00:: 00000003 1 0
movie%1:10:00:: 00000002 1 0
plastic%1:27:00:: 00000005 1 0
thing%1:03:00:: 00000001 1 0
"""
SEMCOR = """<contextfile><s><wf>The</wf><wf lemma="film" lexsn="1:10:00::">films</wf>
<wf lemma="actor" lexsn="1:18:00::">actor</wf></s></contextfile>"""
CEDICT = {"电影": "movie/film", "薄膜": "membrane/film", "演员": "actor", "上演": "to film"}


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    files = {name: "" for pos in FILES.values() for name in (f"data.{pos}", f"{pos}.exc")}
    files |= {"data.noun": NOUNS, "index.sense": SENSES, "brown1/tagfiles/br-a01.xml": SEMCOR}
    files["cmn.tab"] = "# Title\tcmn\n00000005-n\tcmn:lemma\t塑膠+的\n99999999-n\tcmn:lemma\t无\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    wordnet = read_wordnet(folder)
    return Corpora(
        wordnet,
        read_semcor(folder, wordnet),
        [read_table(folder / "cmn.tab", wordnet)],
        {word: [parse_definition(d) for d in entry.split("/")] for word, entry in CEDICT.items()},
    )


@pytest.fixture(scope="module")
def lexicon(corpora, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicon")
    arrays.save(build_lexicon(corpora), folder / "lexicon")
    return open_lexicon(folder)


def names(lexicon, word):
    return [lexicon.name(synset) for synset in lexicon.senses(word)]


def test_senses_are_ordered_by_their_counts(lexicon):
    assert names(lexicon, "films") == ["movie.n.01", "film.n.02"]


def test_a_table_word_is_simplified_and_loses_its_particle(lexicon):
    assert names(lexicon, "塑胶") == ["plastic.n.01"]
    assert names(lexicon, "无") == []


def test_a_translation_links_only_the_sense_that_its_entry_supports(lexicon):
    assert names(lexicon, "电影") == ["movie.n.01"]
    assert names(lexicon, "薄膜") == ["film.n.02"]


def test_a_verb_does_not_link_to_a_noun(lexicon):
    assert names(lexicon, "上演") == []


def test_a_table_link_stands_without_the_dictionary(corpora):
    lexicon = build_lexicon(dataclasses.replace(corpora, cedict={"演员": corpora.cedict["演员"]}))
    assert names(lexicon, "塑胶") == ["plastic.n.01"]


def test_context_in_either_language_moves_a_sense(lexicon):
    def movie_score(word):
        (ranking,) = disambiguate(lexicon, [Target("film")], {word: 1})
        return next(s.score for s in ranking if lexicon.name(s.synset) == "movie.n.01")

    assert movie_score("actors") > movie_score("plastic")
    assert movie_score("演员") > movie_score("塑胶")


def test_compiling_twice_gives_the_same_bytes(corpora, tmp_path):
    def compiled(name):
        (tmp_path / name).mkdir()
        arrays.save(build_lexicon(corpora), tmp_path / name / "lexicon")
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    assert compiled("first") == compiled("second")
