"""The raw tables. A correction is a further row; nothing is overwritten."""

from dbt_like_sql.lake import Column, Table

_METER = Column("meter", "VARCHAR", "The meter, tag or site as the source names it.")
_TIME = Column("time", "TIMESTAMPTZ", "The start of the interval.")
_AUDIENCE = Column("site", "VARCHAR", "The site, group or weather station that it is for; null for all sites.")
ARRIVAL = (
    Column("available_at", "TIMESTAMPTZ", "From when a forecast may use it; null for an input that was always there."),
    Column("file", "VARCHAR", "The file, database or service that it came from."),
    Column("batch", "INTEGER", "Counts up with each write. The highest is the newest version."),
    Column("stored_at", "TIMESTAMPTZ", "When it was stored, by the clock."),
)

RAW_SCADA = Table(
    "raw_scada",
    "Every version of every meter reading, as received.",
    (
        _METER,
        _TIME,
        Column("reading", "DOUBLE", "The value in the source's unit. A register is turned into energy per interval."),
        Column("flagged", "BOOLEAN", "Whether the source marks it as bad."),
        *ARRIVAL,
    ),
    ("meter", "time", "batch"),
)

_INPUT_COLUMNS = (
    _AUDIENCE,
    Column("name", "VARCHAR", "The quantity, such as temperature."),
    _TIME,
    Column("value", "DOUBLE", "Temperatures are in °C and wind speeds in m/s; the rest keep their source's unit."),
    Column("known", "BOOLEAN", "True if known ahead, like a forecast or a plan; false if only observed."),
    Column("issued_at", "TIMESTAMPTZ", "When the forecast or plan was issued, if its source says."),
    *ARRIVAL,
)
_INPUT_KEY = ("site", "name", "time", "issued_at", "batch")

RAW_SCADA_INPUTS = Table(
    "raw_scada_inputs", "Every version of the other columns of numbers in the load's files.", _INPUT_COLUMNS, _INPUT_KEY
)
RAW_WEATHER = Table("raw_weather", "Every version of the weather and of production plans.", _INPUT_COLUMNS, _INPUT_KEY)

RAW_TEXT = Table(
    "raw_text",
    "Notices and news, as received, and a further row for each withdrawal.",
    (
        _AUDIENCE,
        Column("document_id", "VARCHAR", "A hash of its site, dates and words."),
        Column("published_at", "TIMESTAMPTZ", "When it was published."),
        Column("text", "VARCHAR", "Its words."),
        Column("category", "VARCHAR", "Its kind, if the source says."),
        Column("effective_from", "TIMESTAMPTZ", "The start of the period that it is about, if the source says."),
        Column("effective_to", "TIMESTAMPTZ", "The first instant after that period."),
        Column("withdrawn", "BOOLEAN", "True if the row records that the document was edited or cancelled."),
        *ARRIVAL,
    ),
    ("document_id", "batch"),
)

LISTED_TEXT = Table(
    "listed_text",
    "The documents that each file held when it was last read.",
    (
        Column("file", "VARCHAR", "The file, as in source_files."),
        Column("document_id", "VARCHAR", "The document, as in raw_text."),
        Column("published_at", "TIMESTAMPTZ", "When it was published."),
    ),
    ("file", "document_id"),
)

SOURCE_FILES = Table(
    "source_files",
    "Each source file that was met, and whether it was read or set aside.",
    (
        Column("feeds", "VARCHAR", "The raw table that it feeds."),
        Column("file", "VARCHAR", "Its path, relative to the project if inside it. #2 marks a second source's use."),
        Column("problem", "VARCHAR", "Why it is set aside; null if it was read."),
        Column("rows", "BIGINT", "How many rows it held."),
        Column("bytes", "BIGINT", "Its size."),
        Column("modified_ns", "BIGINT", "Its modification time, in nanoseconds since 1970."),
        Column("content_digest", "VARCHAR", "A hash of its bytes: a copied or touched file is not read again."),
        Column("settings_digest", "VARCHAR", "A hash of the settings that it was read with."),
        Column("rows_digest", "VARCHAR", "A hash of what was read, which shows whether new settings change that."),
        Column("first_time", "TIMESTAMPTZ", "The earliest time among its rows."),
        Column("last_time", "TIMESTAMPTZ", "The latest."),
    ),
    ("feeds", "file"),
)

METERS = Table(
    "meters",
    "Which site each meter's readings belong to in which period, from the aliases, multipliers and exclusions.",
    (
        Column("site", "VARCHAR", "The site."),
        _METER,
        Column("valid_from", "TIMESTAMPTZ", "The start of the period."),
        Column("valid_to", "TIMESTAMPTZ", "The first instant after it."),
        Column("factor", "DOUBLE", "The multiplier."),
        Column("excluded", "BOOLEAN", "Whether its readings are flagged."),
    ),
    ("site", "meter", "valid_from"),
)
