"""What the report shows of each site and track. Each table is read once for the whole fleet."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from assets.dispatch.site_plan import SitePlan, published_plan
from assets.dispatch.tables import DISPATCH_SUMMARY
from assets.project import Project
from assets.training.store import CARD_FILE
from forecasting.errors import InputError
from forecasting.features.input_columns import INPUT_GROUP

SCORED_DAYS = 30
NOTICES, PEAKS = 3, 5
WORST_FIRST = ("missing", "fallback", "overdue", "degraded", "ok")
_TRACK, _SITE = ["site", "track"], ["site"]

# A site that the newest run left behind is overdue. The fan looks back up to six days, or further for long tracks.
_ISSUES = """
with newest as (
    select distinct on (site, track) * from forecast_issues order by site, track, origin desc, revision desc
), spans as (
    select site, track, min(time) as starts_at, max(time_end) as ends_at, count(*) as steps,
        min(epoch(time_end) - epoch(time)) as step
    from current_forecasts group by site, track
)
select
    sites.site, tracks.track, sites.timezone, sites.unit, sites.contracted_peak,
    case when origin is null then 'missing' when next_due_at < max(issued_at) over () then 'overdue' else status end
        as status,
    reason, origin, revision, issued_at, data_through, model, model_version, explanation, starts_at, ends_at,
    starts_at - to_seconds(greatest(least(6 * 86400, 384 * step), 2 * steps * step, 24 * step)) as shown_from, step,
    step > 0.9 * sites.step_seconds and step < 1.1 * sites.step_seconds as has_readings_step,
    models.trained_at, models.cutoff, models.fingerprint, models.code_version, models.path, runs.mlflow_run_id,
    models.validation_origins, 1 - models.pinball / nullif(models.naive_pinball, 0) as validation_skill
from sites cross join (select unnest(?::varchar[]) as track) as tracks
left join newest using (site, track)
left join spans using (site, track)
left join trained_models as models
    on (models.site, models.track, models.version) = (sites.site, tracks.track, model_version)
left join mlflow_runs as runs on (runs.site, runs.track, runs.version) = (sites.site, tracks.track, model_version)
"""
_ACCURACY = f"""
select
    site, track, local_date::timestamp as local_date, min(origin) as origin, bool_and(backfilled) as backfilled,
    sum(scored)::bigint as scored,
    sum(columns('^(mean_load|mae|baseline_mae|pinball|baseline_pinball|cover80)$') * scored)
from accuracy_daily
group by site, track, local_date
qualify row_number() over (partition by site, track order by local_date desc) <= {SCORED_DAYS}
order by local_date
"""
_FANS = """
select distinct on (site, track, time) site, track, time, q10, q30, q50, q70, q90, actual
from forecast_vs_actual join issues using (site, track)
where time >= shown_from and time >= ? and time < ends_at
order by site, track, time, forecast_vs_actual.origin desc
"""
_READINGS = """
select site, track, time, if(quality = 'ok', load, null) as actual
from clean_load join issues using (site)
where has_readings_step and time >= shown_from and time >= ? and time < ends_at
order by site, track, time
"""
_CALIBRATION = """
select site, track, avg((actual <= columns('^q[1-9]0$'))::integer)
from forecast_vs_actual join scored using (site, track, local_date)
where time >= ? and actual is not null
group by site, track
"""
_QUALITY = f"""
select site, local_date::timestamp as local_date, intervals, ok, gap, flagged, false_zero, stuck, spike
from data_quality_daily
qualify row_number() over (partition by site order by local_date desc) <= {SCORED_DAYS}
order by local_date
"""
_COMPONENTS = """
select site, track, decomposition, variance_share from components
semi join (select site, track, trained_at, model as recipe from issues) using (site, track, trained_at, recipe)
order by component
"""
_INPUTS = """
select site, track, input, score from selected_features
semi join (select site, track, trained_at, model as recipe from issues) using (site, track, trained_at, recipe)
where kept and isfinite(score)
"""
_DECISIONS = """
select site, track, effective_at, action, candidate_version, recipe, reason
from champions left join (select site, track, version as candidate_version, recipe from trained_models)
    using (site, track, candidate_version)
qualify row_number() over (partition by site, track order by sequence desc) <= 2
order by sequence desc
"""
_NOTICES = f"""
select sites.site, published_at, category, left(text, 300) || if(length(text) > 300, '…', '') as text
from sites join clean_text on clean_text.site is null or clean_text.site = sites.site
where withdrawn_at is null
qualify row_number() over (partition by sites.site order by published_at desc, document_id) <= {NOTICES}
order by published_at desc
"""
_PROBLEMS = """
select distinct on (site, track, stage) site, track, stage, as_of, problems.reason
from problems join issues using (site, track)
where issued_at is null or as_of >= issued_at
order by site, track, stage, as_of desc
"""


@dataclass(frozen=True)
class Scores:
    """Over the scored days. Errors are shares of the mean load; `skill` is the share of the baseline's loss saved."""

    error: float
    baseline_error: float
    skill: float
    cover80: float

    @classmethod
    def of(cls, accuracy: pd.DataFrame) -> "Scores":
        """`accuracy` holds sums over intervals. A score without a basis is NaN."""
        total = accuracy.sum(numeric_only=True)

        def ratio(part: str, whole: str) -> float:
            return total[part] / total[whole] if total[whole] else np.nan

        errors = ratio("mae", "mean_load"), ratio("baseline_mae", "mean_load")
        return cls(*errors, 1 - ratio("pinball", "baseline_pinball"), ratio("cover80", "scored"))


@dataclass(frozen=True)
class Section:
    """`about` is a row of the newest forecast's facts. `fan` has the quantiles by time, and `actual` the load."""

    about: pd.Series
    fan: pd.DataFrame
    actual: pd.DataFrame
    peaks: pd.DataFrame
    accuracy: pd.DataFrame
    scores: Scores
    calibration: pd.DataFrame
    quality: pd.DataFrame
    drivers: dict[str, float]
    inputs: pd.DataFrame
    components: pd.DataFrame
    explanation: dict[str, Any]
    decisions: pd.DataFrame
    notices: pd.DataFrame
    problems: pd.DataFrame
    plan: SitePlan | None

    @cached_property
    def coming(self) -> pd.DataFrame:
        return self.fan[self.fan["time"] >= self.about["starts_at"]]

    @cached_property
    def highest(self) -> pd.DataFrame:
        """The coming median's highest summits: hours apart in a day's forecast, and a day apart in a week's."""
        median = self.coming["q50"]
        around = median.rolling(2 * (len(median) // 12) + 1, center=True, min_periods=1).max()
        summits = median[(median == around) & (median != median.shift()) & (median >= median.median())]
        return self.coming.loc[summits.nlargest(PEAKS).index]

    @property
    def time_format(self) -> str:
        days = round(self.about["step"] / 86400, 1)
        return "%b %Y" if days >= 28 else "%a %d %b" if days >= 1 else "%a %d %b %H:%M"

    @property
    def good_share(self) -> float:
        return self.quality["ok"].sum() / self.quality["intervals"].sum() if len(self.quality) else np.nan


def read_sections(project: Project) -> list[Section]:
    """The worst first: by status, and then by skill against the baseline."""
    lake = project.lake
    if not all(name in lake for name in ("accuracy_daily", "data_quality_daily", "current_forecasts", "clean_text")):
        raise InputError(f"{project.folder} has nothing to report yet. Run `wattcast run` in it first.")
    issues, accuracy = lake.query(_ISSUES, [list(project.tracks)]), lake.query(_ACCURACY)
    # A constant bound on time lets DuckDB skip the older files.
    shown_from, scored_from = (
        None if pd.isna(first) else first for first in (issues["shown_from"].min(), accuracy["origin"].min())
    )
    fans = _by(_TRACK, lake.query(_FANS, [shown_from], issues=issues))
    readings = _by(_TRACK, lake.query(_READINGS, [shown_from], issues=issues))
    calibrations = _by(_TRACK, lake.query(_CALIBRATION, [scored_from], scored=accuracy))
    peaks, accuracies = _by(_TRACK, lake.query("select * from peak_outlook")), _by(_TRACK, accuracy)
    inputs, components, problems = (
        _by(_TRACK, lake.query(sql, issues=issues)) for sql in (_INPUTS, _COMPONENTS, _PROBLEMS)
    )
    qualities, notices = (_by(_SITE, lake.query(sql)) for sql in (_QUALITY, _NOTICES))
    decisions = _by(_TRACK, lake.query(_DECISIONS))
    planned = set(lake.read(DISPATCH_SUMMARY)[[*_TRACK, "origin"]].itertuples(index=False, name=None))
    sections = [
        Section(
            about=about,
            fan=fans(about),
            actual=readings(about) if len(readings(about)) else fans(about),
            peaks=peaks(about),
            accuracy=accuracies(about),
            scores=Scores.of(accuracies(about)),
            calibration=calibrations(about),
            quality=qualities(about),
            drivers=_drivers(project, about["path"]),
            inputs=inputs(about),
            components=components(about),
            explanation=json.loads(about["explanation"]) if pd.notna(about["explanation"]) else {},
            decisions=decisions(about),
            notices=notices(about),
            problems=problems(about),
            plan=published_plan(lake, about["site"], about["origin"])
            if (about["site"], about["track"], about["origin"]) in planned
            else None,
        )
        for _, about in issues.sort_values(_TRACK).iterrows()
    ]
    return sorted(sections, key=lambda one: (WORST_FIRST.index(one.about["status"]), np.nan_to_num(one.scores.skill)))


def _by(key: list[str], rows: pd.DataFrame) -> Callable[[pd.Series], pd.DataFrame]:
    groups = dict(iter(rows.groupby(key, sort=False)))
    return lambda about: groups.get(tuple(about[column] for column in key), rows[:0])


def _drivers(project: Project, model_folder: object) -> dict[str, float]:
    if isinstance(model_folder, str) and (card := project.folder / model_folder / CARD_FILE).exists():
        shares = json.loads(card.read_text(encoding="utf-8"))["importances"]
        return {re.sub(f"^{INPUT_GROUP}(.*)", r"\1 (input)", name): share for name, share in shares.items()}
    return {}
