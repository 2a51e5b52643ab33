"""What one call may change, and the profile that results."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec

from bridge import ranking
from bridge.config import FieldName, ModeName, Profile, Settings, WeightTable, Widen, WindowSize
from bridge.errors import SensebridgeError
from bridge.protocol.fields import MAX_FIELDS
from bridge.protocol.messages import Skip

HEADERS = {
    "X-Sensebridge-Mode": "mode",
    "X-Sensebridge-Window": "window",
    "X-Sensebridge-Widen": "widen",
    "X-Sensebridge-Weights": "weights",
    "X-Sensebridge-Fields": "fields",
}


class ChosenFields(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    title: FieldName | None = None
    body: Annotated[tuple[FieldName, ...], msgspec.Meta(max_length=MAX_FIELDS)] | None = None


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Each value that is not None replaces the profile's."""

    mode: ModeName | None = None
    """Naming a mode also ends shadow mode, for this call."""
    window: WindowSize | None = None
    widen: Widen | None = None
    weights: WeightTable | None = None
    """Laid over the profile's weights, signal by signal."""
    fields: ChosenFields | None = None


NO_OPTIONS = Options()


def read_options(headers: Mapping[str, str]) -> Options:
    """A header that cannot be read must not fail a search, so it raises `Skip`."""
    given: dict[str, Any] = {
        name: headers[header].strip().lower()
        for header, name in HEADERS.items()
        if header in headers
    }
    if not given:
        return NO_OPTIONS
    try:
        if "weights" in given:
            given["weights"] = msgspec.json.decode(given["weights"], type=WeightTable)
            ranking.check_weights(given["weights"])
        if "fields" in given:  # these keep their case
            given["fields"] = msgspec.json.decode(headers["X-Sensebridge-Fields"])
        return msgspec.convert(given, Options, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError, SensebridgeError):
        raise Skip("bad_option") from None


def check_names(settings: Settings, indices: Sequence[str]) -> None:
    names = _included(indices)
    if any(name.rpartition(":")[2].startswith(".") for name in names):
        raise Skip("system_index")
    if not all(map(settings.allows, names)):
        raise Skip("index_not_allowed")


def _included(indices: Sequence[str]) -> list[str]:
    return [name for name in indices if not name.startswith("-")] or ["*"]


def choose_profile(settings: Settings, indices: Sequence[str], options: Options) -> Profile:
    """The one profile of all the names as they are written, under the settings and options."""
    profile, *others = map(settings.profile_for, _included(indices))
    if any(other is not profile for other in others):
        raise Skip("mixed_profiles")
    return with_options(profile, settings, options)


def with_options(profile: Profile, settings: Settings, options: Options) -> Profile:
    weights = dict(profile.weights)
    for language, table in (options.weights or {}).items():
        weights[language] = weights.get(language, {}) | table
    fields = options.fields or ChosenFields()
    return msgspec.structs.replace(
        profile,
        title=fields.title or profile.title,
        body=profile.body if fields.body is None else fields.body,
        mode=options.mode or profile.mode or settings.mode,
        window=options.window or profile.window,
        widen=options.widen or profile.widen,
        weights=weights,
        shadow=(settings.shadow or profile.shadow) and options.mode is None,
        preference=settings.preference and profile.preference,
    )
