"""The tables of the dispatch plans. A plan is advice: nothing controls equipment."""

from assets.training.tables import SITE
from dbt_like_sql.lake import Column, Table

_PLAN = (SITE, Column("origin", "TIMESTAMPTZ", "The origin of the forecast that was planned against."))


def _before_and_after(name: str, meaning: str) -> tuple[Column, Column]:
    return (
        Column(f"{name}_before", "DOUBLE", f"{meaning}, without the plan."),
        Column(f"{name}_after", "DOUBLE", f"{meaning}, with the plan."),
    )


DISPATCH_PLAN = Table(
    "dispatch_plan",
    "What to start or set, and when. It is advice: nothing controls equipment.",
    (
        *_PLAN,
        Column("equipment", "VARCHAR", "A furnace, a mill, or households."),
        Column("action", "VARCHAR", "start heat, turn down or raise set points."),
        Column("starts_at", "TIMESTAMPTZ", "When to start."),
        Column("ends_at", "TIMESTAMPTZ", "When the heat ends, or the setting no longer applies."),
        Column("planned_start", "TIMESTAMPTZ", "A heat's start in the production plan."),
        Column("delay_minutes", "DOUBLE", "How much later than that it starts."),
        Column("turndown_mw", "DOUBLE", "How far a mill is turned down."),
        Column("raise_celsius", "DOUBLE", "How far above the households' own the set points are."),
    ),
    ("site", "origin", "starts_at", "equipment", "action"),
)

DISPATCH_LOAD = Table(
    "dispatch_load",
    "The load that each dispatch plan expects.",
    (
        *_PLAN,
        Column("time", "TIMESTAMPTZ", "The start of the interval."),
        *_before_and_after("load", "The forecast quantile in MW, with the heats where they are planned"),
        Column("reducible", "DOUBLE", "The MW that furnaces and mills could still shed at a moment's notice."),
    ),
    ("site", "origin", "time"),
)

DISPATCH_SUMMARY = Table(
    "dispatch_summary",
    "What each dispatch plan is expected to achieve.",
    (
        *_PLAN,
        Column("track", "VARCHAR", "The forecast's track."),
        Column("revision", "INTEGER", "The forecast's revision."),
        Column("quantile", "DOUBLE", "The level of the forecast that was planned against."),
        Column("objective", "VARCHAR", "peak or cost."),
        Column("starts_at", "TIMESTAMPTZ", "The start of the planned period."),
        Column("ends_at", "TIMESTAMPTZ", "Its end."),
        *_before_and_after("peak", "The highest load in MW"),
        *_before_and_after("variance", "The load's variance in MW²"),
        *_before_and_after("cost", "The cost under the tariff"),
        *_before_and_after("comfort", "The households' mean comfort from 0 to 1"),
        Column("heats_delayed", "INTEGER", "How many heats start later than planned."),
        Column("solver_gap", "DOUBLE", "No plan's peak or cost is lower by more than this share."),
        Column("variance_gap", "DOUBLE", "The same for the variance at this peak; null if the objective is cost."),
        Column("note", "VARCHAR", "A reason to doubt the plan, if there is one."),
        Column("fingerprint", "VARCHAR", "Hashes of the furnaces' names, and of the settings with the planned heats."),
    ),
    ("site", "origin"),
)

DISPATCH_TABLES = (DISPATCH_PLAN, DISPATCH_LOAD, DISPATCH_SUMMARY)
