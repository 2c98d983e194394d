"""The parquet lake, its DuckDB catalog and the SQL models over it."""
