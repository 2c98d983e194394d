"""Clean again the sites whose readings or settings have changed, and write only what differs."""

import hashlib
from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from assets.cleaning.groups import group_load, mismatch
from assets.cleaning.tables import CLEAN_LOAD, SITES
from assets.histories import readings_by_site
from assets.project import Project
from dbt_like_sql.quoting import literals
from forecasting.cleaning import clean, latest_scale_jump, native_step
from forecasting.errors import InputError

_STATES = "clean_load"
_ROWS_AT_A_TIME = 2_000_000


@dataclass(frozen=True)
class _State:
    """Of one site. `inputs` is a digest of what its rows were made from, and `digest` is of those `rows` themselves."""

    inputs: str
    rows: int = 0
    digest: str = ""
    step_seconds: float | None = None
    problem: str | None = None
    jump: str | None = None


@dataclass(frozen=True)
class Refreshed:
    sites_cleaned: int
    problems: list[str]
    scale_jumps: list[str]


def refresh_clean_load(project: Project) -> Refreshed:
    lake = project.lake
    with lake.transaction():
        lake.declare(CLEAN_LOAD)
        states = {site: _State(*state) for site, state in (lake.bookmark(_STATES) or {}).items()}
        inputs, sizes = _inputs(project)
        if gone := set(states) - set(inputs) - set(project.settings.groups):
            lake.delete(CLEAN_LOAD, f"site in ({literals(gone)})")
            states = {site: state for site, state in states.items() if site not in gone}
        due = [site for site in inputs if site not in states or states[site].inputs != inputs[site]]
        writer = _Writer(project, states)
        for batch in _batches(due, sizes):
            for site, readings in readings_by_site(project, batch):
                writer.take(site, inputs[site], *_cleaned(project, site, readings))
        writer.flush()
        _refresh_groups(project, states, writer)
        lake.replace(SITES, _sites(project, states))
        lake.set_bookmark(_STATES, {site: astuple(state) for site, state in states.items()})
    problems = [state.problem for state in states.values() if state.problem]
    return Refreshed(len(due), problems, [state.jump for state in states.values() if state.jump])


def _inputs(project: Project) -> tuple[dict[str, str], dict[str, int]]:
    """For each site, a digest of everything that its cleaning depends on, and about how many readings it has."""
    sites = project.lake.query_arrow(
        """
        select site, list((meters, rows, batch) order by meter, valid_from)::varchar as made_from, max(rows) as rows
        from meters
        join (select meter, count(*) as rows, max(batch) as batch from raw_scada group by meter) using (meter)
        group by site order by site
        """
    ).to_pylist()
    digests = {
        row["site"]: _hash(row["made_from"], project.site(row["site"]), project.cleaning(row["site"])) for row in sites
    }
    return digests, {row["site"]: row["rows"] for row in sites}


def _batches(sites: list[str], sizes: dict[str, int]) -> Iterator[list[str]]:
    numbers = np.cumsum([sizes[site] for site in sites]) // _ROWS_AT_A_TIME
    for number in np.unique(numbers):
        yield [site for site, own in zip(sites, numbers, strict=True) if own == number]


def _cleaned(project: Project, site: str, readings: pd.DataFrame) -> tuple[pd.DataFrame | None, str | None]:
    about = project.site(site)
    try:
        return clean(readings, about.timezone, project.cleaning(site), about.is_energy), None
    except InputError as error:
        return None, f"{site}: {error}"


def _refresh_groups(project: Project, states: dict[str, _State], writer: "_Writer") -> None:
    for group, members in project.settings.groups.items():
        inputs = _hash([(member, states.get(member)) for member in members], [project.site(m).unit for m in members])
        if group not in states or states[group].inputs != inputs:
            problem = mismatch(project, group, {m: states[m].step_seconds if m in states else None for m in members})
            writer.take(group, inputs, None if problem else group_load(project.lake, members), problem)
    writer.flush()


def _sites(project: Project, states: dict[str, _State]) -> pd.DataFrame:
    groups, peaks = project.settings.groups, project.settings.operation.contracted_peaks
    tracks = list(project.tracks)
    rows = [
        (name, site.timezone, site.unit, site.is_energy, state.step_seconds, name in groups, peaks.get(name), tracks)
        for name, state in states.items()
        if state.rows or name in groups
        for site in [project.site(name)]
    ]
    return pd.DataFrame(rows, columns=SITES.column_names)


class _Writer:
    """On most nights a site's earlier rows come out as they were, and only the new ones need writing."""

    def __init__(self, project: Project, states: dict[str, _State]) -> None:
        self._project, self._states = project, states
        self._appended: list[pa.Table] = []
        self._rewritten: dict[str, pa.Table | None] = {}

    def take(self, site: str, inputs: str, cleaned: pd.DataFrame | None, problem: str | None) -> None:
        before = self._states.get(site, _State(""))
        if cleaned is None or cleaned.empty:
            self._rewritten[site], self._states[site] = None, _State(inputs, problem=problem)
            return
        if not before.rows or _digest(cleaned[: before.rows]) == before.digest:
            self._appended.append(_with_site(site, cleaned[before.rows :]))
        else:
            self._rewritten[site] = _with_site(site, cleaned)
        step = native_step(cleaned["time"]).total_seconds() if len(cleaned) > 1 else None
        self._states[site] = _State(inputs, len(cleaned), _digest(cleaned), step, None, self._jump(site, cleaned))
        if sum(map(len, (*self._appended, *filter(None, self._rewritten.values())))) >= _ROWS_AT_A_TIME:
            self.flush()

    def flush(self) -> None:
        lake = self._project.lake
        if self._appended:
            lake.append(CLEAN_LOAD, pa.concat_tables(self._appended))
        if self._rewritten:
            tables = list(filter(None, self._rewritten.values()))
            rows = pa.concat_tables(tables) if tables else pa.table({})
            lake.replace(CLEAN_LOAD, rows, where=f"site in ({literals(self._rewritten)})")
        self._appended, self._rewritten = [], {}

    def _jump(self, site: str, cleaned: pd.DataFrame) -> str | None:
        if site in self._project.settings.groups or (jump := latest_scale_jump(cleaned)) is None:
            return None
        start = jump.time.tz_convert(self._project.site(site).timezone)
        return (
            f"{site}: readings became about {jump.ratio:.2g} times as large at {start:%Y-%m-%d %H:%M}. If the meter "
            f"or its unit changed, add to the site's multipliers {{ start = {start:%Y-%m-%dT%H:%M:%S}, factor = ... }}."
        )


def _with_site(site: str, cleaned: pd.DataFrame) -> pa.Table:
    columns = {name: pa.array(cleaned[name], from_pandas=True) for name in cleaned}
    return pa.table({"site": pa.DictionaryArray.from_arrays(np.zeros(len(cleaned), "int8"), [site])} | columns)


def _digest(cleaned: pd.DataFrame) -> str:
    digest = hashlib.sha256(np.ascontiguousarray(cleaned["time"].array.asi8).data)
    for values in (cleaned["load"], cleaned["reading"], cleaned["quality"].cat.codes):
        digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()[:16]


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
