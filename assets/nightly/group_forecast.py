"""What a worker does for one group: add up its members' stored forecasts, with intervals of the total's own."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assets.histories import load_history
from assets.nightly.checked import STATUSES
from assets.nightly.issues import Issued, describe_issue, recent_forecasts
from assets.nightly.tables import BASELINE_FORECASTS, level_of, whole_quantiles
from assets.project import Project
from assets.provenance import to_json
from assets.training.ledger import ModelVersion
from assets.training.store import VALIDATION_FILE
from forecasting.errors import InputError
from forecasting.evaluation import with_actuals
from forecasting.groups import GROUP_MODEL, add_up, forecast_total, spread_factors
from forecasting.recipes.recipe import DECILE_COLUMNS, level_column
from forecasting.timeline import grid_of

_PAST_ORIGINS = 28


@dataclass(frozen=True)
class GroupOrder:
    """`site` is the group's name. `members` gives each member's champion, if it has one."""

    site: str
    track: str
    origin: pd.Timestamp
    members: dict[str, ModelVersion | None]


def forecast_group(project: Project, order: GroupOrder) -> Issued | None:
    """None if the stored total is as new as its members' forecasts."""
    rows = recent_forecasts(project.lake, [order.site, *order.members], order.origin, _PAST_ORIGINS + 1)
    rows = rows[rows["track"] == order.track]
    latest = dict(iter(rows[rows["origin"] == order.origin].groupby("site")))
    if absent := [name for name in order.members if name not in latest]:
        raise InputError(f"The group {order.site!r} has no total, since its member {absent[0]!r} has no forecast.")
    members, stored = [latest[name] for name in order.members], latest.get(order.site)
    if len({tuple(member["time"]) for member in members}) > 1:
        raise InputError(f"The members of the group {order.site!r} differ in their steps. Give the track a step.")
    if len({project.site(name).unit for name in order.members} - {None}) > 1:
        raise InputError(f"The members of the group {order.site!r} differ in their units. Give them multipliers.")
    together = pd.concat(members)
    issued_at = together["issued_at"].max()
    if stored is not None and stored["issued_at"].max() >= issued_at:
        return None

    columns = whole_quantiles(together)
    pasts = []
    for name, champion in order.members.items():
        history = load_history(project, name).seen_from(order.origin, issued_at)
        grid = grid_of(history, project.tracks[order.track])
        past = _past_forecasts(project, rows[rows["site"] == name], champion, order.origin)
        pasts.append(with_actuals(past, history, grid.track) if len(past) else past.assign(actual=np.nan))
    past_total = add_up(pasts, [*columns, "actual"])
    factors = spread_factors(past_total, [level_of(name) for name in columns])

    keys = {"site": order.site, "track": order.track, "revision": 0 if stored is None else stored["revision"].max() + 1}
    frame = forecast_total(members, factors).merge(_statuses(together)).merge(members[0][["time", "time_end"]])
    frame = frame.assign(**keys, issued_at=issued_at, data_through=together["data_through"].min(), model=GROUP_MODEL)
    frame = frame.assign(model_version=None, mlflow_run_id=None, cutoff_at=together["cutoff_at"].max())
    explanation = {
        "recipe": GROUP_MODEL,
        "revisions": {name: member["revision"].iloc[0] for name, member in zip(order.members, members, strict=True)},
        "spread_factors": {level_column(level): factor for level, factor in factors.items()},
        "calibrated_on_origins": past_total.dropna(subset="actual")["origin"].nunique(),
    }
    issue = describe_issue(frame, grid.track, grid.timezone, project.settings.operation.late_data(order.track))
    return Issued(
        frame, _baseline(project, order, members).assign(**keys), issue | {"explanation": to_json(explanation)}
    )


def _past_forecasts(
    project: Project, issued: pd.DataFrame, champion: ModelVersion | None, origin: pd.Timestamp
) -> pd.DataFrame:
    """Until a member has issued enough forecasts, its champion's validation stands in: that is out of sample too."""
    if champion and (path := project.folder / champion.path / VALIDATION_FILE).exists():
        validation = pd.read_parquet(path)
        issued = pd.concat([validation[~validation["origin"].isin(issued["origin"])], issued])
    earlier = issued.loc[issued["origin"] < origin, "origin"].drop_duplicates().nlargest(_PAST_ORIGINS)
    return issued[issued["origin"].isin(earlier)]


def _statuses(together: pd.DataFrame) -> pd.DataFrame:
    """At each time a total is as good as its members if they all agree, and otherwise degraded."""
    ranks = together["status"].map(STATUSES.index).groupby(together["time"])
    status = ranks.max().where(ranks.min() == ranks.max(), 1).map(STATUSES.__getitem__)
    poor = together[together["status"] != "ok"]
    reason = (poor["site"] + ": " + poor["reason"]).groupby(poor["time"]).agg(lambda texts: "; ".join(texts[:3]))
    return pd.DataFrame({"status": status, "reason": reason.reindex(status.index, fill_value="")}).reset_index()


def _baseline(project: Project, order: GroupOrder, members: list[pd.DataFrame]) -> pd.DataFrame:
    rows = project.lake.read(
        BASELINE_FORECASTS,
        "track = ? and origin = ? and site in (select unnest(?::varchar[]))",
        [order.track, order.origin, list(order.members)],
    )
    used = pd.concat(members)[["site", "revision"]].drop_duplicates()
    return add_up([member for _, member in rows.merge(used).groupby("site")], DECILE_COLUMNS)
