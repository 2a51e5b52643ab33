"""The index that a load writes to, and everything that is done to it besides adding documents.

An existing index keeps its mappings and settings. A new one has refresh off while it loads, and
says so in its own `_meta` from the moment it exists, so a later run can put that right.
"""

import copy
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ingest.cluster import Cluster
from ingest.errors import IngestError
from ingest.rows import Notes

_PAUSED = "sensebridge_refresh_paused"
_BUILT_FOR = "sensebridge_built_for"
_ABSENT = "index_not_found_exception"


@dataclass(frozen=True)
class Target:
    name: str
    mappings: Mapping[str, Any]

    @property
    def meta(self) -> Mapping[str, Any]:
        meta: Mapping[str, Any] = self.mappings.get("_meta", {})
        return meta


def path_of(name: str) -> str:
    return "/" + quote(name, safe="")


def check_name(name: str) -> None:
    # A pattern, a list or `_all` would reach other indices than the one that was meant.
    if not re.fullmatch(r'(?![-_+]|\.\.?$)[^\\/*?"<>|\s,#:]+', name) or name != name.lower():
        raise IngestError(
            f"{name!r} cannot name an index. Use lower case, with no spaces and none of "
            '\\ / * ? " < > | , # : and do not start with - _ or +.'
        )


def _describe(cluster: Cluster, name: str) -> dict[str, Any]:
    """The index with this name, or the indices behind this alias."""
    wanted = "*.aliases,*.mappings,*.settings.index.refresh_interval,*.settings.index.uuid"
    return cluster.request("GET", f"{path_of(name)}?filter_path={wanted}", unless=_ABSENT) or {}


def _create(cluster: Cluster, name: str, body: Mapping[str, Any], meta: dict[str, Any]) -> None:
    request = copy.deepcopy(dict(body))
    settings = request.setdefault("settings", {})
    if "refresh_interval" not in repr(settings):
        settings["refresh_interval"] = "-1"
        meta = meta | {_PAUSED: True}
    request.setdefault("mappings", {}).setdefault("_meta", {}).update(meta)
    # Another loader may have got there first, or our own attempt whose answer was lost.
    cluster.request("PUT", path_of(name), request, unless="resource_already_exists_exception")


def open_index(cluster: Cluster, name: str, body: Mapping[str, Any]) -> tuple[Target, bool]:
    """The index to add to, and whether it was there already."""
    existed = bool(indices := _describe(cluster, name))
    if not existed:
        _create(cluster, name, body, {})
        indices = _describe(cluster, name)
    mappings = next(iter(indices.values())).get("mappings", {}) if len(indices) == 1 else {}
    return Target(name, mappings), existed


def finish(cluster: Cluster, target: Target) -> None:
    """Turn refresh back on, whichever run turned it off, and make the documents searchable."""
    for name, index in _describe(cluster, target.name).items():
        meta = index.get("mappings", {}).get("_meta", {})
        if meta.pop(_PAUSED, False):
            if index["settings"]["index"].get("refresh_interval") == "-1":
                cluster.request("PUT", f"{path_of(name)}/_settings", {"refresh_interval": None})
            cluster.request("PUT", f"{path_of(name)}/_mapping", {"_meta": meta})
    cluster.request("POST", f"{path_of(target.name)}/_refresh")


def open_replacement(cluster: Cluster, alias: str, body: Mapping[str, Any]) -> Target:
    _switch_actions(_describe(cluster, alias), alias, "")  # refuse before the work, not after
    name = f"{alias}-{time.time_ns() // 1_000_000}"
    _create(cluster, name, body, {_BUILT_FOR: alias})
    return Target(name, body.get("mappings", {}))


def discard(cluster: Cluster, name: str) -> None:
    cluster.request("DELETE", path_of(name), unless=_ABSENT)


def _switch_actions(current: dict[str, Any], alias: str, new: str) -> list[dict[str, Any]]:
    if alias in current:
        if others := current[alias].get("aliases"):
            raise IngestError(
                f"Replacing the index {alias} would break its aliases ({', '.join(others)}). "
                "Replace one of those aliases instead, or load into another name."
            )
        return [{"add": {"index": new, "alias": alias}}, {"remove_index": {"index": alias}}]
    definitions = [index.get("aliases", {}).get(alias) for index in current.values()]
    if None in definitions:
        raise IngestError(f"{alias} is a data stream, which --replace cannot replace.")
    # The alias's filter may be what keeps some documents from its readers.
    kept = {k: v for d in definitions for k, v in d.items() if k != "is_write_index"}
    return [
        *({"remove": {"index": name, "alias": alias}} for name in current),
        {"add": {"index": new, "alias": alias, **kept}},
    ]


def switch(cluster: Cluster, alias: str, new: Target, expected: int, notes: Notes) -> None:
    """Point `alias` at the new index in one step, then delete our own earlier builds."""
    count = cluster.request("GET", f"{path_of(new.name)}/_count")["count"]
    if count != expected:
        raise IngestError(
            f"{new.name} holds {count:,} documents, not the {expected:,} that were loaded, "
            f"so {alias} is unchanged. Check the cluster's health and run the command again."
        )
    current = _describe(cluster, alias)
    actions = _switch_actions(current, alias, new.name)
    cluster.request("POST", "/_aliases", {"actions": actions}, unless="aliases_not_found_exception")
    if list(_describe(cluster, alias)) != [new.name]:
        raise IngestError(f"Something else changed {alias} just now. The load is in {new.name}.")
    notes.add(f"{alias} is now an alias of {new.name}")
    if alias in current:
        notes.add(f"Deleted the index {alias}, whose name the alias takes")
    left = set(current) - {alias}
    for name, index in _describe(cluster, f"{alias}-*").items():
        ours = index.get("mappings", {}).get("_meta", {}).get(_BUILT_FOR) == alias
        # The name rules out a user's clone, which has our `_meta`, and a build begun after ours.
        earlier = re.fullmatch(rf"{re.escape(alias)}-\d{{13}}", name) and name < new.name
        if ours and earlier and not index.get("aliases"):
            discard(cluster, name)
            left.discard(name)
            notes.add("Deleted an earlier build", name)
    for name in sorted(left):
        notes.add("Kept the index that the alias pointed to", name)
