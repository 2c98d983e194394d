"""The second stage: which inputs say something about the load that its own profile does not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting.blas import on_one_thread
from forecasting.features.input_columns import INPUT_GROUP, is_plain_value
from forecasting.features.selectors import SELECTORS, drop_redundant
from forecasting.features.table import group_of
from forecasting.recipes.features import Features
from forecasting.recipes.recipe import Recipe

_ROWS, _SHIFTS, _MOST_INPUTS = 2_500, 9, 8
_EVEN_ORIGINS = 120


@dataclass(frozen=True)
class InputVerdict:
    input: str
    score: float
    threshold: float
    kept: bool
    reason: str


@dataclass(frozen=True)
class Selection:
    verdicts: tuple[InputVerdict, ...]

    @property
    def kept(self) -> tuple[str, ...]:
        return tuple(verdict.input for verdict in self.verdicts if verdict.kept)

    def to_frame(self) -> pd.DataFrame:
        columns = {"input": "str", "score": float, "threshold": float, "kept": bool, "reason": "str"}
        return pd.DataFrame([vars(verdict) for verdict in self.verdicts], columns=list(columns)).astype(columns)


@on_one_thread
def select(recipe: Recipe, features: Features) -> Selection:
    table = features.table
    groups = [group for group in dict.fromkeys(map(group_of, table.columns)) if group.startswith(INPUT_GROUP)]
    names = [group.removeprefix(INPUT_GROUP) for group in groups]
    if recipe.selector in ("all", "none") or not groups:
        return Selection(
            tuple(InputVerdict(name, np.nan, np.nan, recipe.selector == "all", "not scored") for name in names)
        )

    gap = table.gap(features.windows.target)
    rows = np.random.default_rng(recipe.seed).permutation(np.flatnonzero(~np.isnan(gap)))[:_ROWS]
    origin, lead = np.divmod(rows, gap.shape[1])
    # Shifting whole origins keeps an input's own rhythm and persistence, and breaks only its tie to the load.
    shifts = np.linspace(0, len(gap), _SHIFTS + 3).astype(int)[2:-1] if recipe.threshold is None else ()
    # In standard deviations of those copies' scores. A short history cannot show that an input is useless, and
    # losing a good one costs far more than keeping a poor one.
    margin = np.clip(np.log2(len(gap) / _EVEN_ORIGINS), -2, 2)
    scores, thresholds, views = [], [], []
    for group in groups:
        columns = table.matrix(name for name in table.columns if group_of(name) == group and not is_plain_value(name))
        copies = np.column_stack(
            [_best_view(columns[(origin + shift) % len(gap), lead], gap.ravel()[rows]) for shift in (0, *shifts)]
        )
        score, *by_chance = SELECTORS[recipe.selector](copies, gap.ravel()[rows])
        scores.append(float(score))
        thresholds.append(
            float(np.mean(by_chance) + margin * np.std(by_chance, ddof=1))
            if recipe.threshold is None
            else recipe.threshold
        )
        views.append(columns[origin, lead, 0])

    merit = np.subtract(scores, thresholds)
    distinct = drop_redundant(np.column_stack(views), merit, limit=0.98)
    best = sorted(distinct, key=lambda index: -merit[index])[:_MOST_INPUTS]
    verdicts = []
    for index, name in enumerate(names):
        objections = {
            "below the threshold": merit[index] <= 0,
            "repeats a better input": index not in distinct,
            "outranked": index not in best,
        }
        reason = next((objection for objection, holds in objections.items() if holds), "informative")
        verdicts.append(InputVerdict(name, scores[index], thresholds[index], reason == "informative", reason))
    return Selection(tuple(verdicts))


def _best_view(columns: np.ndarray, gap: np.ndarray) -> np.ndarray:
    """The mix of an input's columns that follows the gap best: warmth can raise load in summer and cut it in winter."""
    centred = (columns - columns.mean(0)).astype(np.float64)
    cross = centred.T @ centred
    return centred @ np.linalg.solve(
        cross + (0.2 * np.trace(cross) / len(cross) + 1e-9) * np.eye(len(cross)), centred.T @ gap
    )
