import json
import re
from typing import get_args

import pytest

from bridge.config import ModeName, Widen
from bridge.console.assets import STATIC
from bridge.protocol.messages import Reason
from bridge.ranking import SIGNALS

EN, ZH = (json.loads((STATIC / f"locales/{name}.json").read_bytes()) for name in ("en", "zh"))


def names(catalogue, group):
    return {key.removeprefix(f"{group}.") for key in catalogue if key.startswith(f"{group}.")}


def test_each_signal_has_a_label_in_both_languages():
    assert names(EN, "signal") == names(ZH, "signal") == set(SIGNALS)


def test_each_signal_is_described_in_both_languages():
    assert names(ZH, "signal_hint") == {name for name, signal in SIGNALS.items() if signal.__doc__}


@pytest.mark.parametrize(
    ("group", "values"), [("skipped", Reason), ("mode", ModeName), ("widen", Widen)]
)
def test_each_value_from_the_server_has_wording(group, values):
    assert set(get_args(values)) - names(EN, group) == set()


def test_the_languages_have_the_same_keys_and_placeholders():
    def placeholders(catalogue):
        return {
            key: set(re.findall(r"\{\w+\}", text))
            for key, text in catalogue.items()
            if not key.startswith("signal_hint.")
        }

    assert placeholders(EN) == placeholders(ZH)


def test_each_key_in_the_scripts_has_wording():
    scripts = "".join(file.read_text(encoding="utf-8") for file in STATIC.rglob("*.js"))
    used = set(re.findall(r'\bt\("([\w.]+)"', scripts))
    assert used
    assert used - set(EN) == set()
