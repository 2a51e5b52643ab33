import json
import re
from typing import get_args

import pytest

from bridge.config import ModeName, Widen
from bridge.console.assets import STATIC
from bridge.protocol.messages import Reason
from bridge.ranking import DEEP_SIGNALS, SIGNALS
from bridge.ranking.findings import How
from bridge.search.outcome import Fallback, Stage

EN, ZH = (json.loads((STATIC / f"locales/{name}.json").read_bytes()) for name in ("en", "zh"))


def names(catalogue, group):
    return {key.removeprefix(f"{group}.") for key in catalogue if key.startswith(f"{group}.")}


def test_each_part_of_a_score_has_a_label_a_description_and_a_reason():
    parts = {*SIGNALS, *DEEP_SIGNALS, "rules"}
    assert names(EN, "signal") == names(EN, "signal_hint") == parts | {"base"}
    assert names(EN, "reason") == parts | {"rest"}


@pytest.mark.parametrize(
    ("group", "values"),
    [
        ("skipped", Reason),
        ("mode", ModeName),
        ("widen", Widen),
        ("fallback", Fallback),
        ("stage", Stage),
        ("found", How),
    ],
)
def test_each_value_from_the_server_has_wording(group, values):
    assert set(get_args(values)) - names(EN, group) == set()


def test_the_languages_have_the_same_keys_and_placeholders():
    def placeholders(catalogue):
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in catalogue.items()}

    assert placeholders(EN) == placeholders(ZH)


def test_each_key_in_the_scripts_has_wording():
    scripts = "".join(file.read_text(encoding="utf-8") for file in STATIC.rglob("*.js"))
    used = set(re.findall(r'\bt\("([\w.]+)"', scripts))
    assert used
    assert used - set(EN) == set()
