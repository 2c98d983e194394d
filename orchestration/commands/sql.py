"""Query a project's tables.

Runs DuckDB's SQL on the read-only catalog. `wattcast sql "show tables"` lists them. Times are in the project's zone.
"""

import argparse

from orchestration.project_option import add_project_option
from orchestration.table_output import MOST_ROWS, output_path, print_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument("--out", metavar="F", type=output_path, help="write the rows, as CSV or parquet")


def run(arguments: argparse.Namespace) -> None:
    import duckdb

    from assets.layout import CATALOG_FILE, LAKE_FOLDER, stated_timezone
    from dbt_like_sql.exports import export
    from dbt_like_sql.lake import Lake
    from dbt_like_sql.lake.catalog import open_catalog
    from forecasting.errors import InputError

    with open_catalog(Lake(arguments.project / LAKE_FOLDER), arguments.project / CATALOG_FILE) as catalog:
        try:
            catalog.execute("set TimeZone = ?", [stated_timezone(arguments.project)]).fetchall()
            rows = catalog.sql(arguments.query)
            if rows is None:
                raise InputError('The statement gives no rows. Write a query, such as "select * from peak_outlook".')
            if arguments.out:
                export(rows, arguments.out)
                return
            header, first = rows.columns, rows.limit(MOST_ROWS + 1).fetchall()
        except (duckdb.Error, OSError) as error:
            raise InputError(str(error)) from None
    print_rows(header, first[:MOST_ROWS])
    if len(first) > MOST_ROWS:
        print(f"... only the first {MOST_ROWS} rows are shown; --out writes them all")
