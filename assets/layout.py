"""Where things are in a project's folder. Light to import, for commands that need no settings."""

import os
from pathlib import Path

SETTINGS_FILE = "wattcast.toml"
CATALOG_FILE = "wattcast.duckdb"
LAKE_FOLDER = "lake"
MODELS_FOLDER = "sql"
EXPORTS_FOLDER = "exports"


def default_folder() -> Path:
    return Path(os.environ.get("WATTCAST_PROJECT") or ".")
