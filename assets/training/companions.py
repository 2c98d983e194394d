"""A site's history, with those of the sites that a joint recipe learns beside it."""

from dataclasses import replace

import pandas as pd

from assets.histories import load_history
from assets.project import Project
from forecasting.history import History
from forecasting.recipes import Recipe


def with_companions(
    project: Project, history: History, recipe: Recipe, stored_by: pd.Timestamp | None = None
) -> History:
    others = [name for name in recipe.joint if name != history.site.name] if history.site.name in recipe.joint else []
    return replace(history, companions=tuple(load_history(project, name, stored_by) for name in others))


def history_at(project: Project, site: str, track: str, now: pd.Timestamp, recipe: Recipe | None = None) -> History:
    """Without readings from the latest origin on: a model that is chosen now may yet forecast from that origin."""
    history = load_history(project, site)
    origin = project.tracks[track].latest_origin(now, history.site.timezone)
    return (with_companions(project, history, recipe) if recipe else history).seen_from(origin, now)
