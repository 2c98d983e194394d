"""A site's History, from the lake."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from assets.project import Project
from dbt_like_sql.quoting import literal, literals
from forecasting.errors import InputError
from forecasting.history import DOCUMENTS, INPUTS, READINGS, History, empty_frame


def site_names(project: Project) -> list[str]:
    """The sites that have readings. Groups are not among them."""
    if "sites" not in project.lake:
        return []
    return project.lake.query("select site from sites where not is_group order by site")["site"].tolist()


def load_history(project: Project, site: str, stored_by: pd.Timestamp | None = None) -> History:
    """Every version of everything on record. `stored_by`, a clock time, leaves out what was imported later."""
    if not (meters := _meters_of(project, [site])):
        known = site_names(project)
        raise InputError(f"There is no site {site!r}. Choose from: {', '.join(known[:20]) or 'none yet'}.")
    until = f"{literal('infinity' if stored_by is None else stored_by.isoformat())}::timestamptz"
    stored = "true" if stored_by is None else f"stored_at <= {until}"
    groups = [group for group, members in project.settings.groups.items() if site in members]
    # From the most specific to the least; rows that name no site are for all.
    audiences = list(dict.fromkeys(filter(None, (site, *meters, project.site_settings(site).station, *groups))))
    [(_, readings)] = readings_by_site(project, [site], stored)
    inputs, documents = _inputs(project, audiences, stored), _documents(project, audiences, until)
    return History(project.site(site), readings, inputs, documents, project.cleaning(site))


def readings_by_site(project: Project, sites: Sequence[str], where: str = "true") -> Iterator[tuple[str, pd.DataFrame]]:
    """Each site's `History.readings`, by time and then from the oldest version to the newest."""
    # Naming the meters lets DuckDB skip the row groups of all others.
    rows = project.lake.query(
        f"select position, batch, {', '.join(READINGS)} from stg_scada join wanted using (site) "
        f"where meter in ({literals(_meters_of(project, sites) or [''])}) and {where}",
        wanted=pd.DataFrame({"site": sites, "position": np.arange(len(sites), dtype="int16")}),
    )
    positions, batches, times = rows.pop("position").to_numpy(), rows.pop("batch").to_numpy(), rows["time"].array.asi8
    by_site = np.argsort(positions, kind="stable")
    ends = np.cumsum(np.bincount(positions, minlength=len(sites)))
    for site, own in zip(sites, np.split(by_site, ends[:-1]), strict=True):
        yield site, rows.take(own[np.lexsort((batches[own], times[own]))]).reset_index(drop=True)


def _meters_of(project: Project, sites: Sequence[str]) -> list[str]:
    if "stg_scada" not in project.lake:
        return []
    found = project.lake.query_arrow(f"select distinct meter from meters where site in ({literals(sites)}) order by 1")
    return found["meter"].to_pylist()


def _inputs(project: Project, audiences: list[str], stored: str) -> pd.DataFrame:
    """Of inputs with one name, a known one counts before a measured one, a weather source's before a column beside
    the load, and a site's own before a more widely shared one."""
    if not project.lake.row_count("raw_weather") + project.lake.row_count("raw_scada_inputs"):
        return empty_frame(INPUTS)
    own = [audiences[0], *_meters_of(project, audiences[:1])]
    rows = project.lake.query(
        f"select {', '.join(INPUTS)}, case when site in ({literals(own)}) then 0 "
        f"else coalesce(list_position([{literals(audiences)}], site), {len(audiences) + 1}) end "
        f"+ {len(audiences) + 2} * (beside_load::integer + 2 * (not known)::integer) as distance "
        f"from clean_weather where (site is null or site in ({literals(audiences)})) and {stored} "
        "order by name, time, batch, issued_at"
    )
    distance = rows.pop("distance")
    if distance.nunique() < 2:
        return rows
    return rows[distance == distance.groupby(rows["name"]).transform("min")].reset_index(drop=True)


def _documents(project: Project, audiences: list[str], stored_by: str) -> pd.DataFrame:
    if not project.lake.row_count("raw_text"):
        return empty_frame(DOCUMENTS)
    return project.lake.query(
        f"select {', '.join(DOCUMENTS)}, if(withdrawal_stored_at <= {stored_by}, withdrawn_at, null) as withdrawn_at "
        f"from clean_text where (site is null or site in ({literals(audiences)})) and stored_at <= {stored_by} "
        "order by published_at, document_id, batch"
    )
