"""The tables that cleaning writes."""

from dbt_like_sql.lake import Column, Table

_SITE = Column("site", "VARCHAR", "The site or group.")

CLEAN_LOAD = Table(
    "clean_load",
    "Every interval of every site and group, at the readings' own step, from the newest version of each reading.",
    (
        _SITE,
        Column("time", "TIMESTAMPTZ", "The start of the interval."),
        Column("load", "DOUBLE", "The reading if it is good; else interpolated, or null for a long fault or a group."),
        Column("reading", "DOUBLE", "The value as received, times any multiplier; null in a gap."),
        Column("quality", "VARCHAR", "ok, gap, flagged, false_zero, stuck or spike. Only ok is learned or scored."),
    ),
    ("site", "time"),
)

SITES = Table(
    "sites",
    "Each site and group that has readings.",
    (
        _SITE,
        Column("timezone", "VARCHAR", "The site's time zone."),
        Column("unit", "VARCHAR", "The unit of the site's load and forecasts; null if its source names none."),
        Column("is_energy", "BOOLEAN", "True for energy per interval, which adds up over time; false for power."),
        Column("step_seconds", "DOUBLE", "The step of its readings. 31 days stands for a month."),
        Column("is_group", "BOOLEAN", "Whether it is the total of other sites."),
        Column("contracted_peak", "DOUBLE", "The contracted peak in the site's unit, if the settings give one."),
        Column("tracks", "VARCHAR[]", "The names of the tracks that the settings have now."),
    ),
    ("site",),
)
