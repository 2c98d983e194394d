"""Notices and news, from files."""

from functools import partial

import pandas as pd

from assets.ingestion.availability import date_documents
from assets.ingestion.files import SourceFile
from assets.ingestion.intake import Content, Delivery, Intake, Report
from assets.ingestion.series import reading_of
from assets.ingestion.tables import RAW_TEXT
from assets.ingestion.versions import VersionWriter
from assets.ingestion.withdrawals import Listings, retracted
from assets.project import Project
from forecasting.sources import read_documents


def ingest_text(project: Project, now: pd.Timestamp) -> Report:
    with project.lake.transaction():
        return _TextIngestion(project, now).run()


class _TextIngestion:
    def __init__(self, project: Project, now: pd.Timestamp) -> None:
        self._project, lake = project, project.lake
        self._intake, self._writer = Intake(project, RAW_TEXT.name, now), VersionWriter(lake, RAW_TEXT)
        self._is_first_import, self._listings = not lake.row_count(RAW_TEXT.name), Listings(lake)
        self._retracted_at: dict[str, pd.Timestamp] = {}

    def run(self) -> Report:
        present = self._intake.take_files(self._read)
        self._writer.flush()
        listed = self._listings.save(present)
        self._retracted_at |= dict.fromkeys(self._listings.take_deleted(listed, present), self._intake.received)
        # A notice that has only moved to another file stays in force.
        if withdrawn := set(self._retracted_at).difference(listed["document_id"]):
            self._withdraw(sorted(withdrawn))
        self._intake.report.rows_added = self._writer.added
        return self._intake.report

    def _read(self, file: SourceFile) -> Content:
        reading = reading_of(self._project, file.source)
        documents = read_documents(file.path, reading).documents
        if name := file.source.name:
            unaddressed = documents["site"].isna()
            # The same words for two sites are two documents.
            documents.loc[unaddressed, "document_id"] += f"-{name}"
            documents.loc[unaddressed, "site"] = name
        documents = self._intake.with_known_sites(documents, file.label)
        store = partial(self._store, documents.assign(withdrawn=False), reading.timezone or "UTC")
        return Content((documents,), documents["published_at"], store)

    def _store(self, documents: pd.DataFrame, timezone: str, delivery: Delivery) -> None:
        before = self._listings.held_by(delivery.label)
        if delivery.misread:
            self._writer.withdraw(documents, delivery.label, delivery.misread)
        elif len(before):
            self._retracted_at |= dict.fromkeys(retracted(before, documents, timezone), delivery.received)
        self._listings.note(delivery.label, documents)
        is_history = self._is_first_import or bool(delivery.misread)
        dated = date_documents(documents, is_history, delivery.received, before["published_at"])
        self._writer.add(dated, delivery.label)

    def _withdraw(self, identifiers: list[str]) -> None:
        stored = self._project.lake.read(RAW_TEXT, "document_id in (select unnest(?::varchar[]))", [identifiers])
        newest = stored.drop_duplicates("document_id", keep="last").drop(columns=["available_at", "batch", "stored_at"])
        since = newest["document_id"].map(self._retracted_at)
        for file, rows in newest.assign(withdrawn=True, if_new=since, if_correction=since).groupby("file"):
            self._writer.add(rows, str(file))
        self._writer.flush()
