"""Raise each alert once, and post those that the webhook has not accepted yet."""

import html
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import httpx
import pandas as pd
from pydantic import SecretStr

from assets.nightly.issues import latest_issues
from assets.nightly.tables import ALERTS, FORECASTS, PROBLEMS
from assets.project import Project
from assets.settings.operation import reveal
from forecasting.errors import InputError

_TIMEOUT_SECONDS = 10
_MOST_LINES = 20
# A failure that lasts is raised twice a day, however often files arrive and start a run.
_NEW = """
select * from raised anti join alerts using (site, track, raised_for, kind)
where not exists (
    from alerts
    where (alerts.site, alerts.track, alerts.message) = (raised.site, raised.track, raised.message)
        and alerts.kind in ('failure', 'source')
        and raised.raised_for - alerts.raised_for between interval 0 hour and interval 12 hour
)
"""


class Alert(NamedTuple):
    """`site` and `track` are empty where it concerns the whole run."""

    site: str
    track: str
    raised_for: pd.Timestamp
    kind: str
    message: str


def current_alerts(project: Project, now: pd.Timestamp, source_problems: list[str]) -> Iterator[Alert]:
    # Too little data to train on is no failure, since a fallback stands in. Too little to forecast from is one.
    failures = "as_of = ? and (is_fault or site = '' or stage = ?)"
    for problem in project.lake.read(PROBLEMS, failures, [now, FORECASTS.name]).itertuples():
        yield Alert(problem.site, problem.track, now, "failure", f"{problem.stage}: {problem.reason}")
    if source_problems:
        yield Alert("", "", now, "source", "\n".join(source_problems))
    for (site, track), issue in latest_issues(project.lake, now).items():
        if issue.status == "fallback":
            yield Alert(site, track, issue.origin, "fallback", f"a seasonal profile stands in: {issue.reason}")
        if issue.drifted:
            message = (
                f"the recent loss is {issue.recent_loss_ratio:.1f} times that in validation, "
                f"and {issue.recent_cover80:.0%} of actuals fell between q10 and q90"
            )
            yield Alert(site, track, issue.origin, "drift", message)
        if (peak := project.settings.operation.contracted_peaks.get(site)) is not None and issue.peak_q90 > peak:
            message = f"q90 reaches {issue.peak_q90:,.6g}, above the contracted peak of {peak:,.6g}"
            yield Alert(site, track, issue.origin, "peak", message)


def raise_alerts(project: Project, alerts: Iterable[Alert]) -> str | None:
    """Returns why the webhook was not reached, if it was not."""
    lake, webhook, key = project.lake, project.settings.operation.webhook_url, list(ALERTS.key)
    rows = pd.DataFrame(alerts, columns=Alert._fields).drop_duplicates(key).assign(pending=webhook is not None)
    lake.declare(ALERTS)
    if len(rows):
        lake.append(ALERTS, lake.query(_NEW, raised=rows))
    pending = lake.read(ALERTS, "pending")
    if webhook is None or pending.empty:
        return None
    trouble = post(project, pending)
    if trouble is None:
        lake.upsert(ALERTS, pending.assign(pending=False))
    return trouble


def call(url: SecretStr, payload: dict | None = None) -> str | None:
    """Posts the payload or, without one, fetches the address. Returns what went wrong, without the secret address."""
    try:
        response = httpx.request("POST" if payload else "GET", reveal(url), json=payload, timeout=_TIMEOUT_SECONDS)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return type(error).__name__
    except InputError as error:
        return str(error).rstrip(".")
    return None if response.is_success else f"HTTP {response.status_code}"


def post(project: Project, rows: pd.DataFrame) -> str | None:
    """Sends rows of `alerts` to the webhook, if there is one. Returns what went wrong."""
    if (webhook := project.settings.operation.webhook_url) is None:
        return None
    alerts = rows.assign(raised_for=rows["raised_for"].map(pd.Timestamp.isoformat))[list(Alert._fields)]
    lines = [": ".join(filter(None, (row.site, row.kind, row.message))) for row in alerts[-_MOST_LINES:].itertuples()]
    # Chat services show `text`, and would read a name in angle brackets as a link or a mention.
    text = html.escape("\n".join([f"Wattcast {project.folder.name}: {len(alerts)} alert(s)", *lines]), quote=False)
    return call(webhook, {"text": text, "project": project.folder.name, "alerts": alerts.to_dict("records")})
