"""A profile that the console copies, or `tune` writes, can stand anywhere among others."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.config import Profile, Service, Settings, load_settings
from bridge.evaluation.profiles import to_toml
from bridge.ranking import SIGNALS
from tests.console.test_api import call, resend

OTHERS = [
    '[[profiles]]\nindex = "other-a"\n[profiles.weights.en]\nwpl = 9\n',
    '[[profiles]]\nindex = "other-b"\nmode = "off"\n',
]
NAMES = st.text(st.characters(exclude_characters="*^", exclude_categories=["Cs"]), min_size=1)
WEIGHTS = st.dictionaries(
    st.sampled_from(["zh", "en"]),
    st.dictionaries(st.sampled_from(list(SIGNALS)), st.floats(-1e6, 1e6), max_size=3),
)
TEMPLATES = st.builds(
    lambda name: json.dumps(
        {"query": {"match": {name: "{{query}}"}}}, indent=1, ensure_ascii=False
    ),
    NAMES,
)
PROFILES = st.builds(
    Profile,
    index=NAMES,
    mode=st.sampled_from([None, "blend", "deep", "paper", "off"]),
    title=st.none() | NAMES,
    body=st.none() | st.lists(NAMES, max_size=2).map(tuple),
    weights=WEIGHTS,
    allow=st.sampled_from([Profile("a").allow, frozenset(), frozenset({"knn", "pinned"})]),
    shadow=st.booleans(),
    cross_encoders=st.sampled_from([{}, {"zh": "", "en": "a/b"}]),
    reranker=st.sampled_from([None, Service("tei", "http://a/rerank", timeout=1.0)]),
    template=st.none() | TEMPLATES,
)
FIELDS = st.sampled_from(["name", "description", "blurb"])
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "mode": st.sampled_from(["blend", "paper", "off"]),
        "window": st.integers(1, 5),
        "widen": st.sampled_from(["never", "sparse", "always"]),
        "weights": WEIGHTS,
        "fields": st.fixed_dictionaries({"title": FIELDS, "body": st.lists(FIELDS, max_size=1)}),
    },
)


@pytest.fixture(scope="module")
def pasted(tmp_path_factory):
    file = tmp_path_factory.mktemp("profiles") / "sensebridge.toml"

    def load(text, place):
        file.write_text("".join(["workers = 1\n", *OTHERS[:place], text, *OTHERS[place:]]), "utf-8")
        profiles = load_settings(file, {}).profiles
        assert [p.weights for p in profiles if p.index == "other-a"] == [{"en": {"wpl": 9}}]
        return profiles

    return load


@given(PROFILES, st.integers(0, 2))
def test_any_profile_loads_as_it_was(pasted, profile, place):
    assert pasted(to_toml(profile), place)[place] == profile


def test_a_synonym_file_keeps_its_whole_path(pasted, tmp_path):
    (file := tmp_path / "同义词.txt").touch()
    assert pasted(to_toml(Profile("a", synonyms=(file,))), 0)[0].synonyms == (file.resolve(),)


@settings(max_examples=40)
@given(
    OPTIONS,
    st.integers(0, 2),
    st.sampled_from([None, '{"query": {"match": {"blurb": "{{query}}"}}}']),
)
def test_a_copied_profile_gives_the_order_shown(
    pasted, start_proxy, proxy, shop, options, place, template
):
    asked = {"index": shop, "query": "battery drill tools"}
    shown = call(proxy, "search", **asked, options=options, template=template).json()
    other = start_proxy(profiles=pasted(shown["profile"], place))
    assert resend(other, shown["request"]) == [
        (row["id"], row["score"]) for row in shown["rescored"]
    ]
    assert call(other, "search", **asked).json()["request"] == shown["request"]


def test_a_profile_that_an_earlier_one_hides_is_found(pasted):
    profiles = pasted(to_toml(Profile("other-*")), 1)
    assert [p.index for p in Settings(profiles=profiles).unreachable_profiles()] == ["other-b"]
