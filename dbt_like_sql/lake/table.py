"""The contract of a table, declared beside the code that writes it."""

import re
from dataclasses import dataclass

from dbt_like_sql.errors import LakeError

TABLE_NAME = re.compile(r"[a-z][a-z0-9_]*")


@dataclass(frozen=True)
class Column:
    """`type` is DuckDB's, such as VARCHAR, DOUBLE or TIMESTAMPTZ. The description becomes the catalog's comment."""

    name: str
    type: str
    description: str


@dataclass(frozen=True)
class Table:
    """`key` is the grain. Files are sorted by it, so its first column is the one that is quick to look up."""

    name: str
    description: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not TABLE_NAME.fullmatch(self.name):
            raise LakeError(f"{self.name!r} cannot name a table. Use lower-case letters, digits and underscores.")

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]
