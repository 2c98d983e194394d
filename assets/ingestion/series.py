"""What readings and inputs share on their way into a raw table."""

import pandas as pd

from assets.ingestion.availability import date_series
from assets.ingestion.intake import Delivery
from assets.ingestion.versions import VersionWriter
from assets.project import Project
from assets.settings.sources import MeasuredSource, Source
from forecasting.sources import Reading
from forecasting.track import Span

# Bounds the memory that dating takes beside a very large file.
_ROWS_AT_A_TIME = 2_000_000


def reading_of(project: Project, source: Source) -> Reading:
    return source.reading.completed(timezone=source.timezone or project.settings.timezone)


def store_series(
    writer: VersionWriter, rows: pd.DataFrame, understood: Reading, source: MeasuredSource, delivery: Delivery
) -> None:
    if delivery.misread:
        writer.withdraw(rows, delivery.label, delivery.misread)
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        dated = date_series(
            rows.iloc[start : start + _ROWS_AT_A_TIME],
            writer.series,
            {} if delivery.misread else writer.spans,
            delivery.received,
            understood.timezone or "UTC",
            understood.duration,
            Span.parse(source.delay, "delay"),
        )
        writer.add(dated, delivery.label)
