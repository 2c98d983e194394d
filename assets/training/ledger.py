"""Read the project's model versions, and which of them was the champion at any time."""

import json
from collections import defaultdict
from dataclasses import dataclass, fields
from pathlib import Path

import pandas as pd

from assets.provenance import to_json
from assets.training.store import MODEL_FILE, checksum
from assets.training.tables import CHAMPIONS, TRAINED_MODELS
from dbt_like_sql.lake import Lake
from forecasting import storage
from forecasting.recipes.forecaster import Forecaster
from forecasting.track import Track

SiteTrack = tuple[str, str]


@dataclass(frozen=True)
class ModelVersion:
    """The columns of `trained_models` that it takes to use a model."""

    site: str
    track: str
    version: int
    recipe: str
    trained_at: pd.Timestamp
    cutoff: pd.Timestamp
    pinball: float
    recipe_settings: str
    track_settings: str
    path: str
    sha256: str

    @property
    def levels(self) -> set[float]:
        """Beyond the deciles."""
        return set(json.loads(self.recipe_settings)["levels"])

    def is_intact(self, project_folder: Path) -> bool:
        return checksum(project_folder / self.path / MODEL_FILE) == self.sha256

    def obstacle(self, project_folder: Path, track: Track) -> str | None:
        """Why it cannot forecast this track, if it cannot."""
        if self.track_settings != to_json(track):
            return f"version {self.version} was trained before the track's settings changed"
        if not self.is_intact(project_folder):
            return f"the file of version {self.version} is missing or damaged"
        return None

    def load(self, project_folder: Path) -> Forecaster:
        return storage.load(project_folder / self.path / MODEL_FILE)


@dataclass(frozen=True)
class Champion:
    model: ModelVersion
    pinned: bool


@dataclass(frozen=True)
class Decision:
    """A row of `champions`, before it is numbered. A user's decision has no candidate and no evidence."""

    site: str
    track: str
    effective_at: pd.Timestamp
    action: str
    version: int | None
    pinned: bool
    reason: str
    candidate_version: int | None = None
    origins: int | None = None
    candidate_pinball: float | None = None
    champion_pinball: float | None = None
    p_value: float | None = None


def read_versions(
    lake: Lake, where: str = "true", parameters: tuple[object, ...] = ()
) -> dict[SiteTrack, dict[int, ModelVersion]]:
    """By site and track, then by version in rising order."""
    names = [field.name for field in fields(ModelVersion)]
    versions: dict[SiteTrack, dict[int, ModelVersion]] = defaultdict(dict)
    for row in lake.read(TRAINED_MODELS, where, parameters)[names].to_dict("records"):
        versions[row["site"], row["track"]][row["version"]] = ModelVersion(**row)
    return versions


def champions_at(lake: Lake, as_of: pd.Timestamp | None = None) -> dict[SiteTrack, Champion]:
    """Without `as_of`, after every decision."""
    if CHAMPIONS.name not in lake:
        return {}
    names = ", ".join(f"trained_models.{field.name}" for field in fields(ModelVersion))
    rows = lake.query(
        f"""
        select pinned, {names}
        from (
            select distinct on (site, track) * from champions
            where effective_at <= coalesce(?::timestamptz, 'infinity')
            order by effective_at desc, sequence desc
        ) join trained_models using (site, track, version)
        order by site, track
        """,
        [as_of],
    )
    champions = {}
    for row in rows.to_dict("records"):
        pinned = row.pop("pinned")
        champions[row["site"], row["track"]] = Champion(ModelVersion(**row), pinned)
    return champions


def record_decisions(lake: Lake, decisions: list[Decision]) -> pd.DataFrame:
    """Numbers the rows of `champions` and appends them."""
    rows = numbered(
        lake, pd.DataFrame(map(vars, decisions), columns=CHAMPIONS.column_names), CHAMPIONS.name, "sequence"
    )
    lake.append(CHAMPIONS, rows)
    return rows


def numbered(lake: Lake, rows: pd.DataFrame, table: str, counter: str) -> pd.DataFrame:
    """The rows with `counter` going on from the highest stored one of their site and track."""
    highest = {}
    if table in lake:
        stored = lake.query(f"select site, track, max({counter}) from {table} group by all")
        highest = {(site, track): count for site, track, count in stored.itertuples(index=False)}
    before = [highest.get(key, 0) for key in zip(rows["site"], rows["track"], strict=True)]
    return rows.assign(**{counter: rows.groupby(["site", "track"]).cumcount() + 1 + before})
