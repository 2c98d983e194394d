"""A group's load is the sum of its members'. While one of them is missing or faulty it is null, not smaller."""

from collections.abc import Mapping, Sequence

import pandas as pd

from assets.project import Project
from dbt_like_sql.lake import Lake
from dbt_like_sql.quoting import literals
from forecasting.cleaning import QUALITIES


def mismatch(project: Project, group: str, steps: Mapping[str, float | None]) -> str | None:
    """Why the members cannot be added up, if they cannot."""
    if missing := [member for member, step in steps.items() if step is None]:
        return f"groups.{group}: {missing[0]} has no readings, so the group has no total."
    if len(set(steps.values())) > 1:
        return f"groups.{group}: its members' readings differ in step, so the group has no total. Export them alike."
    if len(units := {(project.site(member).unit or "").lower() for member in steps} - {""}) > 1:
        return f"groups.{group}: its members' units differ ({', '.join(sorted(units))}). Give a multiplier and a unit."
    return None


def group_load(lake: Lake, members: Sequence[str]) -> pd.DataFrame:
    # Summing a sorted list gives the same last digit however the threads are scheduled.
    total = lake.query(
        f"""
        select
            time,
            if(count(*) filter (quality = 'ok') = $1, list_sum(list_sort(list(load))), null) as load,
            if(count(reading) = $1, list_sum(list_sort(list(reading))), null) as reading,
            if(count(*) < $1, 'gap', coalesce(min(quality) filter (quality <> 'ok'), 'ok')) as quality
        from clean_load
        where site in ({literals(members)})
        group by time
        order by time
        """,
        [len(members)],
    )
    return total.astype({"quality": pd.CategoricalDtype(QUALITIES)})
