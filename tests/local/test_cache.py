import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bridge import SensebridgeError
from bridge.local.cache import cached, check_again, discard_damaged
from bridge.local.language_data import CORPORA, corpora


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SENSEBRIDGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("bridge.local.cache._checked", set())


def test_builders_that_race_build_once():
    builds = []

    def build(folder):
        builds.append(folder)
        time.sleep(0.2)
        (folder / "data").write_text("whole")

    with ThreadPoolExecutor(3) as threads:
        seen = threads.map(lambda _: (cached("entry", build) / "data").read_text(), range(3))
        assert list(seen) == ["whole"] * 3
    assert len(builds) == 1


def test_an_interrupted_build_starts_over():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("entry", interrupted)
    folder = cached("entry", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.glob("[!.]*")] == ["whole"]


@pytest.mark.parametrize(
    "damage",
    [Path.unlink, lambda path: path.write_bytes(b"wh"), lambda path: path.write_bytes(bytes(5))],
)
def test_damage_is_found_and_repaired(damage):
    def build(folder):
        (folder / "data").write_bytes(b"whole")

    damage(cached("entry", build) / "data")
    with pytest.raises(SensebridgeError, match=r"entry is damaged\. Run `sensebridge setup`"):
        check_again()
    assert discard_damaged() == ["entry"]
    assert (cached("entry", build) / "data").read_bytes() == b"whole"
    assert discard_damaged() == []


def test_an_entry_of_the_first_release_is_used(tmp_path):
    (folder := tmp_path / "cache" / "entry").mkdir(parents=True)
    for name in (".complete", "data"):
        (folder / name).touch()
    assert cached("entry", pytest.fail) == folder


def test_an_unusable_cache_folder_names_the_way_out(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(SensebridgeError, match="SENSEBRIDGE_CACHE"):
        cached("entry", print)


def test_the_users_own_nltk_data_is_used_zipped_or_not(tmp_path, monkeypatch):
    own = tmp_path / "nltk_data" / "corpora"
    for corpus in CORPORA[1:]:
        (own / corpus).mkdir(parents=True)
    with zipfile.ZipFile(own / "wordnet.zip", "w") as archive:
        archive.writestr("wordnet/data.noun", "mine")
    monkeypatch.setenv("NLTK_DATA", str(own.parent))
    assert (corpora() / "wordnet" / "data.noun").read_text() == "mine"
