"""What the console and the commands must agree on for a profile: its search, and its file."""

import msgspec

from bridge.config import DEFAULT_PROFILE, Profile
from bridge.protocol.question import USUAL_BODY


def searched_fields(profile: Profile) -> list[str]:
    """The fields of a plain search, for users who bring no search of their own."""
    return [profile.title, *(USUAL_BODY if profile.body is None else profile.body)]


def to_toml(profile: Profile) -> str:
    """Everything that differs from the defaults, because this replaces the index's old profile."""
    table = {
        key: value
        for key, value in msgspec.structs.asdict(profile).items()
        if key == "index" or value != getattr(DEFAULT_PROFILE, key)
    }
    plain = msgspec.to_builtins(table, enc_hook=lambda path: str(path.resolve()))
    return msgspec.toml.encode({"profiles": [plain]}).decode()
