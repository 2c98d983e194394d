"""The recipes that are on their way through the stages."""

from dataclasses import dataclass, fields
from pathlib import Path

import pandas as pd

from assets.project import Project
from assets.training import store


@dataclass(frozen=True)
class Candidate:
    """A row of `features`: one recipe for one site and track, on its way to becoming a model."""

    site: str
    track: str
    trained_at: pd.Timestamp
    recipe: str
    trigger: str
    cutoff: pd.Timestamp
    fingerprint: str
    path: str

    def stage_path(self, stage: str) -> Path:
        return Path(self.path).with_name(f"{store.slug(self.recipe)}.{stage}.npz")


def untrained(project: Project, now: pd.Timestamp, stage: str | None = None) -> list[Candidate]:
    """The newest candidates that are no model yet, and that have got through `stage`."""
    rows = project.lake.query(
        f"""
        select {", ".join(field.name for field in fields(Candidate))}
        from (
            select * from features where trained_at <= ?
            qualify trained_at = max(trained_at) over (partition by site, track)
        ) anti join trained_models using (site, track, trained_at, recipe)
        order by site, track, recipe
        """,
        [now],
    )
    recipes = {name.lower() for name in project.settings.training.recipes}
    return [
        candidate
        for candidate in (Candidate(**row) for row in rows.to_dict("records"))
        if candidate.recipe.lower() in recipes and candidate.track in project.tracks
        if (project.folder / (candidate.stage_path(stage) if stage else candidate.path)).exists()
    ]
