"""Where stages and models are kept in a project's folder."""

import hashlib
import re
from pathlib import Path
from typing import Any

import pandas as pd

from dbt_like_sql.atomic import replacing
from forecasting import storage

STAGES, MODELS = "stages", "models"
MODEL_FILE, CARD_FILE = "model.npz", "card.json"
VALIDATION_FILE, PLOT_FILE = "validation.parquet", "validation.png"


def slug(name: str) -> str:
    """A name that is safe in a path and in MLflow. One that had to change gains a hash, and so stays distinct."""
    safe = re.sub(r"[^\w-]", "_", name)[:40]
    return name if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def stage_folder(site: str, track: str, cutoff: pd.Timestamp) -> Path:
    return Path(STAGES, slug(track), slug(site), f"{cutoff.tz_convert('UTC'):%Y%m%dT%H%MZ}")


def model_folder(site: str, track: str, recipe: str, trained_at: pd.Timestamp) -> Path:
    return Path(MODELS, slug(track), slug(site), f"{trained_at.tz_convert('UTC'):%Y%m%dT%H%M%S.%fZ}-{slug(recipe)}")


def save(result: Any, path: Path) -> None:
    with replacing(path) as draft:
        storage.save(result, draft)


def checksum(path: Path) -> str | None:
    """None if the file is gone."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
