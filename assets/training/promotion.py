"""The rule by which a candidate becomes the champion."""

from dataclasses import dataclass

import pandas as pd

from assets.settings.training import TrainingSettings
from forecasting.evaluation.metrics import pinball
from forecasting.evaluation.significance import diebold_mariano, overlap_of


@dataclass(frozen=True)
class Verdict:
    """The losses are over the `origins` on which both models were scored."""

    promoted: bool
    reason: str
    origins: int | None = None
    candidate_pinball: float | None = None
    champion_pinball: float | None = None
    p_value: float | None = None


def judge(candidate: pd.DataFrame, champion: pd.DataFrame, same_recipe: bool, settings: TrainingSettings) -> Verdict:
    """Both frames are forecasts with actuals, from origins that the model did not train on."""
    losses = pd.concat([pinball(frame).groupby(frame["origin"]).mean() for frame in (candidate, champion)], axis=1)
    new, old = losses.dropna().to_numpy().T
    if not len(new):
        return Verdict(False, "no held-out origin has actuals to compare on", origins=0)
    p_value = diebold_mariano(new, old, overlap_of(candidate)).p_value
    loss, to_beat = float(new.mean()), float(old.mean())
    if same_recipe:
        promoted = loss <= to_beat
        reason = "a fresh fit that is not worse" if promoted else "a fresh fit that is worse"
    elif loss < (1 - settings.margin) * to_beat:
        promoted, reason = True, f"better by more than the margin of {settings.margin:.0%}"
    elif loss < to_beat and p_value < settings.significance:
        promoted, reason = True, "better by the Diebold-Mariano test"
    else:
        promoted, reason = False, "better, but it may be luck" if loss < to_beat else "not better"
    evidence = f"pinball loss {loss:.4g} against {to_beat:.4g} on {len(new)} origins"
    return Verdict(promoted, f"{reason}: {evidence}", len(new), loss, to_beat, p_value)
