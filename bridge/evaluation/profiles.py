"""A profile as text for the config file, as the console copies it and `tune` writes it."""

import json
from typing import Any

import msgspec

from bridge.config import DEFAULT_PROFILE, Profile


def to_toml(profile: Profile) -> str:
    """Everything that differs from the defaults, because this replaces the index's old profile.

    It is one `[[profiles]]` table with no tables below it, so it can stand among any others.
    """
    lines = ["[[profiles]]"]
    for key, value in msgspec.structs.asdict(profile).items():
        if key == "index" or value != getattr(DEFAULT_PROFILE, key):
            plain = msgspec.to_builtins(value, order="sorted", enc_hook=lambda p: str(p.resolve()))
            if key == "weights":
                lines += [f"weights.{name} = {_inline(table)}" for name, table in plain.items()]
            else:
                lines.append(f"{key} = {_inline(plain)}")
    return "\n".join(lines) + "\n"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{key} = {_inline(item)}" for key, item in value.items() if item is not None)
        return f"{{ {', '.join(pairs)} }}"
    # TOML takes JSON's strings, numbers and lists, once DEL is escaped too.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
