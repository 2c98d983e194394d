"""The slices of data that an incremental model must look at again."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dbt_like_sql.lake.manifest import Change
from dbt_like_sql.lake.table import Table
from dbt_like_sql.quoting import literals

_DAY = timedelta(days=1)
_RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Scope:
    """The local days from `first_day` on, of `sites`. None means no limit."""

    sites: tuple[str, ...] | None = None
    first_day: date | None = None

    @property
    def result_rows(self) -> str:
        """A condition on a model's own rows."""
        since = f"local_date >= date '{self.first_day}'" if self.first_day else "true"
        return since if self.sites is None else f"{since} and site in ({literals(self.sites)})"

    def input_rows(self, table: Table) -> str:
        """A condition on a table that the model reads. A day of margin covers every time zone."""
        if "time" not in table.column_names:
            return "true"
        since = f"time >= timestamptz '{self.first_day - _DAY} 00:00:00+00'" if self.first_day else "true"
        if self.sites is None or "site" not in table.column_names:
            return since
        return f"{since} and (site in ({literals(self.sites)}) or site is null)"  # weather for all sites names none


def scopes_of(changes: Sequence[Change], longest_step: timedelta) -> list[Scope]:
    """Last night's rows of every site, apart from the older corrections of a few, so that neither widens the other."""
    if Change() in changes:
        return [Scope()]
    days = [datetime.fromisoformat(change.since).date() if change.since else date.min for change in changes]
    newest = max(days, default=date.min)
    scopes = []
    for recent in (False, True):
        chosen = [
            (change, day) for change, day in zip(changes, days, strict=True) if (newest - day <= _RECENT) == recent
        ]
        if chosen:
            lists, first = [change.sites for change, _ in chosen], min(day for _, day in chosen)
            sites = None if None in lists else tuple(sorted({site for sites in lists for site in sites or ()}))
            scopes.append(Scope(sites, None if first == date.min else first - longest_step - _DAY))
    return scopes
