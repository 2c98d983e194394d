"""Let one site's new models face its champion."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from assets.project import Project
from assets.training.companions import history_at
from assets.training.ledger import Champion, Decision, ModelVersion
from assets.training.promotion import Verdict, judge
from assets.training.store import VALIDATION_FILE
from assets.training.validation import validate
from assets.workers import Failure, attempt


@dataclass(frozen=True)
class Contest:
    """The `candidates` come from one training run, and so share a cut-off."""

    site: str
    track: str
    champion: Champion | None
    candidates: tuple[ModelVersion, ...]


def hold_contest(project: Project, contest: Contest) -> list[Decision]:
    """A row of `champions` for each candidate. The champion's own recipe goes first: challengers face its fresh fit."""
    holder = contest.champion.model if contest.champion else None
    pinned = bool(contest.champion and contest.champion.pinned)
    obstacle = holder.obstacle(project.folder, project.tracks[contest.track]) if holder else "there was no champion"
    first = contest.candidates[0]
    to_beat = None
    if holder and not obstacle:
        scored = attempt(partial(_score_champion, project, first), holder)
        if isinstance(scored, Failure):
            obstacle = f"version {holder.version} failed: {scored.reason}"
        else:
            to_beat = scored

    decisions: list[Decision] = []
    own_recipe = (holder.recipe if holder else project.settings.training.recipe).lower()
    for candidate in sorted(contest.candidates, key=lambda model: model.recipe.lower() != own_recipe):
        validation = pd.read_parquet(project.folder / candidate.path / VALIDATION_FILE)
        if holder is None or to_beat is None:
            verdict = Verdict(True, str(obstacle))
        elif candidate.recipe == holder.recipe and candidate.levels != holder.levels:
            verdict = Verdict(True, "the recipe's quantile levels changed")
        else:
            verdict = judge(validation, to_beat, candidate.recipe == holder.recipe, project.settings.training)
        promoted = verdict.promoted and not pinned
        if promoted:
            holder, to_beat = candidate, validation
        decisions.append(
            Decision(
                contest.site,
                contest.track,
                candidate.trained_at,
                "promoted" if promoted else "rejected",
                holder.version if holder else None,
                pinned,
                f"the champion is pinned; {verdict.reason}" if pinned else verdict.reason,
                candidate.version,
                verdict.origins,
                verdict.candidate_pinball,
                verdict.champion_pinball,
                verdict.p_value,
            )
        )
    return decisions


def _score_champion(project: Project, candidate: ModelVersion, champion: ModelVersion) -> pd.DataFrame:
    model = champion.load(project.folder)
    history = history_at(project, candidate.site, candidate.track, candidate.trained_at, model.recipe)
    late = project.settings.operation.late_data(candidate.track)
    return validate(model, history, max(candidate.cutoff, champion.cutoff), late)
