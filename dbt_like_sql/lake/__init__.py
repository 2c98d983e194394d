"""Tables as immutable parquet files, listed in one manifest, and shown through a DuckDB catalog."""

from dbt_like_sql.lake.lake import Lake
from dbt_like_sql.lake.table import Column, Table

__all__ = ["Column", "Lake", "Table"]
