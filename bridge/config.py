"""Settings and profiles, from a TOML file, `SENSEBRIDGE_*` variables and the command line."""

import difflib
import functools
import ipaddress
import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_type_hints
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from bridge.errors import SensebridgeError

MAX_WINDOW = 1000
MIB = 1024 * 1024

DEEP_TOKENS = 1600
PLACEHOLDER = "{{query}}"

ModeName = Literal["blend", "deep", "paper", "off"]
Widen = Literal["never", "sparse", "always"]
WindowSize = Annotated[int, Meta(ge=1, le=MAX_WINDOW)]
WeightTable = dict[str, dict[str, Annotated[float, Meta(ge=-1e6, le=1e6)]]]
Name = Annotated[str, Meta(min_length=1)]
FieldName = Annotated[str, Meta(min_length=1, pattern=r"^[^*^]*$")]
Positive = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0)]

Rule = Literal[
    "boosted_should",
    "boosting",
    "distance_feature",
    "function_score",
    "hybrid",
    "indices_boost",
    "knn",
    "neural",
    "pinned",
    "rank",
    "rank_feature",
    "rescore",
    "retriever",
    "script_score",
    "search_pipeline",
    "wrapper",
]
"""A kind of ranking that a search can bring along."""
WHOLE_LIST_RULES: frozenset[Rule] = frozenset(
    ("hybrid", "knn", "neural", "rank", "rescore", "retriever", "search_pipeline", "wrapper")
)
"""Those that the text's share cannot be told apart from, so that rescoring dilutes them."""


def read_template(text: str | bytes, name: str) -> dict[str, Any]:
    try:
        template = json.loads(text)
        if isinstance(template, dict) and PLACEHOLDER in json.dumps(template.get("query")):
            return template
    except (ValueError, RecursionError) as error:
        raise SensebridgeError(f"{name} is not valid JSON: {error}.") from error
    example = {"query": {"match": {"title": PLACEHOLDER}}}
    raise SensebridgeError(
        f"{name} must be a search body with {PLACEHOLDER} in its query, such as "
        f"{json.dumps(example)}."
    )


class Service(Struct, frozen=True, forbid_unknown_fields=True):
    """A rerank service outside the proxy, which mode `deep` sends the best hits' text to."""

    api: Literal["cohere", "jina", "tei"]
    url: Name
    model: Name | None = None
    key_variable: Annotated[str, Meta(pattern=r"^[A-Z_][A-Z0-9_]*$")] | None = None
    """The name of the environment variable that holds its key."""
    timeout: Seconds = 2.0

    def __post_init__(self) -> None:
        if "@" in self.url or not _is_url(self.url):
            raise ValueError("`url` must be like https://host/v2/rerank, with no credentials")


class Profile(Struct, frozen=True, forbid_unknown_fields=True):
    """How searches of the indices that match `index` are rescored."""

    index: Name
    """Names or `*` patterns, separated by commas."""
    mode: ModeName | None = None
    """By default, the settings'."""
    window: WindowSize = 100
    title: FieldName | None = None
    """By default, worked out from the search and its hits."""
    body: tuple[FieldName, ...] | None = None
    """By default, the other fields that the query searches."""
    weights: WeightTable = {}
    synonyms: tuple[Path, ...] = ()
    widen: Widen = "never"
    allow: frozenset[Rule] = frozenset(get_args(Rule)) - WHOLE_LIST_RULES
    fetch: Literal["auto", "full", "lean"] = "auto"
    shadow: bool = False
    preference: bool = True
    """Whether every page of a search is held to the same replicas."""
    deep_tokens: Annotated[int, Meta(ge=1, le=100_000)] = DEEP_TOKENS
    cross_encoders: dict[str, str] = {}
    """By language: a name on Hugging Face, a folder, or empty for none. So is the next."""
    sentence_encoders: dict[str, str] = {}
    reranker: Service | None = None
    """In place of those."""
    template: str | None = None
    """The application's search, for the console, `eval` and `tune`. The proxy does not use it."""

    def __post_init__(self) -> None:
        if self.template is not None:
            read_template(self.template, f"The `template` of the profile {self.index!r}")


DEFAULT_PROFILE = Profile(index="*")


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """Everything that `sensebridge serve` can be told. docs/configuration.md explains each key."""

    upstream: Annotated[tuple[str, ...], Meta(min_length=1)] = ("http://127.0.0.1:9200",)
    upstream_ca: Path | None = None
    upstream_cert: Path | None = None
    upstream_key: Path | None = None
    upstream_tls_name: Name | None = None
    upstream_gzip: bool = False
    elastic_compat: bool = False
    connect_timeout: Seconds = 5.0
    search_timeout: Seconds | None = None

    host: Name = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 9201
    tls_cert: Path | None = None
    tls_key: Path | None = None
    trusted_proxies: tuple[Name, ...] = ()
    workers: Positive = 1
    shutdown_timeout: Seconds = 600.0
    console: bool = True
    rerank_api: bool = True
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_queries: bool = False

    max_request_bytes: Positive = 1 * MIB
    max_response_bytes: Positive = 32 * MIB
    max_backlog: Seconds | None = None

    indices: tuple[Name, ...] = ("*",)
    mode: ModeName = "blend"
    shadow: bool = False
    shadow_sample: Annotated[float, Meta(ge=0, le=1)] = 1.0
    preference: bool = True
    profiles: tuple[Profile, ...] = ()

    def __post_init__(self) -> None:
        for url in self.upstream:
            _check_upstream(url)
        for network in self.trusted_proxies:
            try:
                ipaddress.ip_network(network, strict=False)
            except ValueError:
                raise SensebridgeError(
                    f"`trusted_proxies` holds {network!r}. Give addresses or ranges: 10.0.0.0/8."
                ) from None
        for key, certificate in (("tls_key", "tls_cert"), ("upstream_key", "upstream_cert")):
            if getattr(self, key) and not getattr(self, certificate):
                raise SensebridgeError(f"`{key}` is set without `{certificate}`. Set both.")

    def profile_for(self, index: str) -> Profile:
        """The first profile that matches the name, which is taken literally."""
        return next((p for p in self.profiles if matches(p.index, index)), DEFAULT_PROFILE)

    def unreachable_profiles(self) -> list[Profile]:
        """Those whose every name an earlier profile takes."""
        return [
            profile
            for profile in self.profiles
            if all(self.profile_for(n.strip()) is not profile for n in profile.index.split(","))
        ]

    def allows(self, index: str) -> bool:
        return any(matches(pattern, index) for pattern in self.indices)


RELOADABLE = ("indices", "mode", "shadow", "shadow_sample", "preference", "profiles")
"""The settings that a running proxy can take up anew."""


def matches(patterns: str, name: str) -> bool:
    """Whether one of the comma-separated patterns, in which only `*` is special, is `name`."""
    return any(fits(pattern.strip(), name) for pattern in patterns.split(","))


def fits(pattern: str, name: str) -> bool:
    """The engine's simple match. Clients send patterns too, so it must never backtrack."""
    if "*" not in pattern:
        return pattern == name
    first, *middle, last = pattern.split("*")
    if not name.startswith(first):
        return False
    position = len(first)
    for piece in middle:
        if (position := name.find(piece, position)) < 0:
            return False
        position += len(piece)
    return name.endswith(last, position)


def load_settings(
    path: Path | None = None, environ: Mapping[str, str] = os.environ, **overrides: Any
) -> Settings:
    """Read and validate the settings. An override of `None` counts as not given."""
    if path is None and environ.get("SENSEBRIDGE_CONFIG"):
        path = Path(environ["SENSEBRIDGE_CONFIG"])
    values = _from_file(path) if path else {}
    for field in msgspec.structs.fields(Settings):
        variable = f"SENSEBRIDGE_{field.name.upper()}"
        text = environ.get(variable, "").strip()
        # Kubernetes gives every pod SENSEBRIDGE_PORT=tcp://... if a Service has our name.
        if text and not (field.name == "port" and text.startswith("tcp://")):
            values |= _checked({field.name: text}, variable, Path())
    given = {key: value for key, value in overrides.items() if value is not None}
    return Settings(**values | _checked(given, "The command line", Path()))


def _from_file(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SensebridgeError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise SensebridgeError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise SensebridgeError(f"{path} is not valid TOML: {error}.") from error
    values = _checked(table, str(path), path.parent)
    for profile in values.get("profiles", ()):
        for models in (profile.cross_encoders, profile.sentence_encoders):
            for language, name in models.items():
                if is_folder(name):
                    models[language] = str((path.parent / Path(name).expanduser()).resolve())
    return values


def is_folder(model: str) -> bool:
    """Anything else names a model on Hugging Face."""
    return model.startswith(("/", ".", "~"))


def _checked(table: Mapping[str, Any], place: str, folder: Path) -> dict[str, Any]:
    """Convert each value to its setting's type. Relative paths start from `folder`."""
    types = {field.name: field.type for field in msgspec.structs.fields(Settings)}
    to_path = functools.partial(_existing_file, folder)
    values = {}
    for key, value in table.items():
        if key not in types:
            raise SensebridgeError(f"{place}: unknown key `{key}`. {_advice(key)}")
        if key in ("upstream", "indices", "trusted_proxies") and isinstance(value, str):
            value = [part.strip() for part in value.split(",")]
        if key == "log_level" and isinstance(value, str):
            value = "warning" if value.lower() == "warn" else value.lower()
        try:
            values[key] = msgspec.convert(value, types[key], strict=False, dec_hook=to_path)
        except msgspec.ValidationError as error:
            problem, _, inner = str(error).replace("`key` in ", "").partition(" - at `$")
            unknown = re.search(r"unknown field `(.*)`", problem)
            advice = _advice(unknown[1] if unknown else "")
            where = key + inner.rstrip("`")
            if "Invalid enum value" in problem:
                advice = f"Use one of: {', '.join(_choices(where))}."
            raise SensebridgeError(f"{place}: `{where}`: {problem}. {advice}") from error
    return values


def _choices(where: str) -> list[str]:
    """The values that a key such as `profiles[0].allow[1]` may have."""
    name = re.findall(r"[a-z_]+", where)[-1]
    owner = Service if ".reranker" in where else Profile if "profiles" in where else Settings
    kind = get_type_hints(owner)[name]
    while not all(isinstance(choice, str) for choice in get_args(kind)):
        kind = get_args(kind)[0]
    return list(get_args(kind))


def _existing_file(folder: Path, _type: type, value: Any) -> Path:
    path = folder / Path(value).expanduser()
    if not path.is_file():
        raise ValueError(f"There is no file {path}")
    return path


def _advice(key: str) -> str:
    known = Settings.__struct_fields__ + Profile.__struct_fields__
    close = difflib.get_close_matches(key, known, n=1)
    if close == [key]:
        place = "above the first" if key in Settings.__struct_fields__ else "under a"
        return f"It belongs {place} [[profiles]] line."
    return f"Did you mean `{close[0]}`?" if close else "See docs/configuration.md."


def _check_upstream(url: str) -> None:
    if "@" in url:
        raise SensebridgeError(
            "`upstream` holds a user name or password. The proxy keeps no credentials: "
            "remove them, and let each client send its own."
        )
    if not _is_url(url):
        raise SensebridgeError(f"`upstream` is {url!r}. Give a URL such as http://127.0.0.1:9200.")


def _is_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(is_web) and not (parts.query or parts.fragment)
