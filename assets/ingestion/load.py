"""Meter readings, from files and databases."""

import re
from functools import partial

import pandas as pd

from assets.ingestion.files import SourceFile, settings_digest
from assets.ingestion.intake import Content, Delivery, Intake, Report
from assets.ingestion.series import reading_of, store_series
from assets.ingestion.tables import RAW_SCADA, RAW_SCADA_INPUTS
from assets.ingestion.versions import VersionWriter
from assets.project import METER_UNITS, Project
from assets.settings.sources import LoadSource
from forecasting.errors import InputError
from forecasting.history import INSTANT
from forecasting.sources import Database, LoadFile, read_database, read_load

_REGISTERS, _WATERMARKS = "last_registers", "database_watermarks"


def ingest_load(project: Project, now: pd.Timestamp) -> Report:
    with project.lake.transaction():
        return _LoadIngestion(project, now).run()


class _LoadIngestion:
    def __init__(self, project: Project, now: pd.Timestamp) -> None:
        self._project, lake = project, project.lake
        self._intake = Intake(project, RAW_SCADA.name, now)
        self._readings, self._inputs = VersionWriter(lake, RAW_SCADA), VersionWriter(lake, RAW_SCADA_INPUTS)
        self._units: dict[str, str | None] = lake.bookmark(METER_UNITS) or {}
        registers = lake.bookmark(_REGISTERS) or {}
        self._registers = {meter: (pd.Timestamp(time), value) for meter, (time, value) in registers.items()}

    def run(self) -> Report:
        self._intake.take_files(self._read_file)
        for source in self._project.settings.load:
            if source.database:
                self._take_database(source, source.database)
        self._readings.close()
        self._inputs.close()
        lake = self._project.lake
        if self._readings.misread:
            remaining = lake.query_arrow("select distinct meter from raw_scada")["meter"].to_pylist()
            self._units = {meter: self._units[meter] for meter in sorted(remaining)}
        lake.set_bookmark(METER_UNITS, self._units)
        lake.set_bookmark(_REGISTERS, {meter: (str(time), value) for meter, (time, value) in self._registers.items()})
        self._intake.report.rows_added = self._readings.added
        return self._intake.report

    def _read_file(self, file: SourceFile) -> Content:
        source = file.source
        assert isinstance(source, LoadSource)
        reading = reading_of(self._project, source)
        if source.name_pattern:
            if not (found := re.search(source.name_pattern, file.path.name)) or not found[1]:
                raise InputError(
                    f"{file.path}: name_pattern finds no site in its name. Rename it, or change the pattern."
                )
            reading = reading.completed(name=found[1])
        load = read_load(file.path, reading, self._registers)
        unit = pd.DataFrame({"unit": [load.reading.unit or ""]})
        return Content((load.readings, load.inputs, unit), partial(self._store, source, load))

    def _take_database(self, source: LoadSource, database: Database) -> None:
        lake, key = self._project.lake, settings_digest(source, self._project.settings.timezone)
        watermarks = lake.bookmark(_WATERMARKS) or {}
        try:
            rows = read_database(database, reading_of(self._project, source), watermarks.get(key), self._registers)
        except InputError as error:
            self._intake.report.problems.append(str(error))
            return
        if rows.load is not None:
            self._store(source, rows.load, Delivery(database.source, self._intake.received))
        lake.set_bookmark(_WATERMARKS, watermarks | {key: rows.watermark})

    def _store(self, source: LoadSource, load: LoadFile, delivery: Delivery) -> None:
        inputs = load.inputs.assign(issued_at=pd.Series(pd.NaT, load.inputs.index, dtype=INSTANT))
        store_series(self._readings, load.readings.rename(columns={"site": "meter"}), load.reading, source, delivery)
        store_series(self._inputs, inputs, load.reading, source, delivery)
        for meter in load.readings["site"].cat.categories:
            if delivery.misread or not self._units.get(meter):
                self._units[meter] = load.reading.unit
        self._registers.update(load.last_registers)
