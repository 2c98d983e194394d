"""The one mutable file of a lake: which parquet files make up each table. Replacing it is the commit."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from dbt_like_sql.atomic import replacing
from dbt_like_sql.errors import LakeError
from dbt_like_sql.lake.table import Column, Table

FORMAT_VERSION = 1
_CHANGES_KEPT = 100


@dataclass(frozen=True)
class Part:
    """A parquet file. Its path is relative to the lake; `width` is how many of the table's columns it has."""

    path: str
    rows: int
    width: int


@dataclass(frozen=True)
class Change:
    """Which rows a write touched: those of `sites` from the ISO time `since` on. None means no limit."""

    sites: list[str] | None = None
    since: str | None = None


@dataclass
class Entry:
    """A stored table, or a view if it has `sql`. `version` counts its changes, of which the last are kept."""

    table: Table
    parts: list[Part] = field(default_factory=list)
    sql: str | None = None
    version: int = 0
    changes: list[Change] = field(default_factory=list)

    def record(self, change: Change) -> None:
        self.version += 1
        self.changes = [*self.changes, change][-_CHANGES_KEPT:]

    def changes_after(self, version: int) -> list[Change]:
        count = self.version - version
        return self.changes[len(self.changes) - count :] if 0 <= count <= len(self.changes) else [Change()]


@dataclass
class Manifest:
    """`retired` maps a replaced file to when the catalog stopped listing it, or to None while it may still do so."""

    entries: dict[str, Entry] = field(default_factory=dict)
    retired: dict[str, float | None] = field(default_factory=dict)
    bookmarks: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str, path: Path) -> Self:
        try:
            stored = json.loads(text)
            version = stored["format_version"]
        except (ValueError, KeyError, TypeError):
            raise LakeError(f"{path} is damaged. Restore it from a backup; the parquet files are untouched.") from None
        if version != FORMAT_VERSION:
            raise LakeError(
                f"{path.parent} has format {version}, and this Wattcast reads format {FORMAT_VERSION}. "
                "Use the version of Wattcast that wrote it."
            )
        entries = {name: _parse_entry(**entry) for name, entry in stored["entries"].items()}
        return cls(entries, stored["retired"], stored["bookmarks"])

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **vars(self)}, default=vars)

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self.to_json(), encoding="utf-8")


def _parse_entry(table: dict, parts: list[dict], sql: str | None, version: int, changes: list[dict]) -> Entry:
    columns = tuple(Column(**column) for column in table["columns"])
    return Entry(
        Table(table["name"], table["description"], columns, tuple(table["key"])),
        [Part(**part) for part in parts],
        sql,
        version,
        [Change(**change) for change in changes],
    )
