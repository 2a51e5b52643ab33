"""A profile as the page's controls show it, and as TOML for `sensebridge serve`."""

import json
from pathlib import Path
from typing import Any

import msgspec

from bridge.config import DEFAULT_PROFILE, Profile
from bridge.ranking import DEFAULT_WEIGHTS
from bridge.ranking.blend import weights_for


def controls(profile: Profile) -> dict[str, Any]:
    weights = {language: weights_for(language, profile.weights) for language in DEFAULT_WEIGHTS}
    return {
        "mode": profile.mode,
        "window": profile.window,
        "widen": profile.widen,
        "weights": weights,
    }


def to_toml(profile: Profile) -> str:
    """Everything that differs from the defaults, because this replaces the index's old profile."""
    lines = ["[[profiles]]"]
    for key, value in msgspec.structs.asdict(profile).items():
        if key == "index" or (key != "weights" and value != getattr(DEFAULT_PROFILE, key)):
            lines.append(f"{key} = {_value(value)}")
    for language, table in profile.weights.items():
        lines += ["", f"[profiles.weights.{language}]"]
        lines += [f"{name} = {_value(weight)}" for name, weight in table.items()]
    return "\n".join(lines) + "\n"


def _value(value: Any) -> str:
    def plain(other: frozenset[str] | Path) -> list[str] | str:
        return str(other.resolve()) if isinstance(other, Path) else sorted(other)

    # JSON's strings, numbers and lists are TOML's too, but for DEL, which TOML wants escaped.
    return json.dumps(value, ensure_ascii=False, default=plain).replace("\x7f", r"\u007f")
