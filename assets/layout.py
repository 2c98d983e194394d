"""Where things are in a project's folder. Light to import, for commands that need no settings."""

import os
import tomllib
from pathlib import Path

SETTINGS_FILE = "wattcast.toml"
CATALOG_FILE = "wattcast.duckdb"
LAKE_FOLDER = "lake"
MODELS_FOLDER = "sql"
EXPORTS_FOLDER = "exports"


def default_folder() -> Path:
    return Path(os.environ.get("WATTCAST_PROJECT") or ".")


def stated_timezone(folder: Path) -> str:
    """The project's zone, or UTC if its settings are unreadable: that must not keep anyone from its tables."""
    try:
        return str(tomllib.loads((folder / SETTINGS_FILE).read_text(encoding="utf-8-sig"))["timezone"])
    except (OSError, ValueError, KeyError):
        return "UTC"
