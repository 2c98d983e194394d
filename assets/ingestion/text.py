"""Notices and news, from files."""

from functools import partial

import pandas as pd

from assets.ingestion.availability import date_documents
from assets.ingestion.files import SourceFile
from assets.ingestion.intake import Content, Delivery, Intake, Report
from assets.ingestion.series import reading_of
from assets.ingestion.tables import RAW_TEXT
from assets.ingestion.versions import VersionWriter
from assets.project import Project
from forecasting.sources import read_documents


def ingest_text(project: Project, now: pd.Timestamp) -> Report:
    with project.lake.transaction():
        intake, writer = Intake(project, RAW_TEXT.name, now), VersionWriter(project.lake, RAW_TEXT)
        is_first_import = not project.lake.row_count(RAW_TEXT.name)

        def read(file: SourceFile) -> Content:
            documents = read_documents(file.path, reading_of(project, file.source)).documents
            if name := file.source.name:
                unaddressed = documents["site"].isna()
                # The same words for two sites are two documents.
                documents.loc[unaddressed, "document_id"] += f"-{name}"
                documents.loc[unaddressed, "site"] = name
            return Content((documents,), documents["published_at"], partial(store, documents))

        def store(documents: pd.DataFrame, delivery: Delivery) -> None:
            if delivery.misread:
                writer.withdraw(documents, delivery.label, delivery.misread)
            writer.add(
                date_documents(documents, is_first_import or bool(delivery.misread), delivery.received), delivery.label
            )

        intake.take_files(read)
        writer.flush()
    intake.report.rows_added = writer.added
    return intake.report
