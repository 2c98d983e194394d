"""Meter readings, from files and databases."""

import re
from functools import partial

import pandas as pd

from assets.ingestion.files import SourceFile, settings_digest
from assets.ingestion.intake import Content, Delivery, Intake, Report
from assets.ingestion.series import reading_of, store_series
from assets.ingestion.tables import RAW_SCADA, RAW_SCADA_INPUTS
from assets.ingestion.units import MeterUnits
from assets.ingestion.versions import VersionWriter
from assets.project import Project
from assets.settings.sources import LoadSource
from forecasting.errors import InputError
from forecasting.history import INSTANT
from forecasting.sources import Database, LoadFile, read_database, read_load
from forecasting.sources.reading import with_keys_for_flags

_REGISTERS, _WATERMARKS = "last_registers", "database_watermarks"


def ingest_load(project: Project, now: pd.Timestamp) -> Report:
    with project.lake.transaction():
        return _LoadIngestion(project, now).run()


class _LoadIngestion:
    def __init__(self, project: Project, now: pd.Timestamp) -> None:
        self._project, lake = project, project.lake
        self._intake = Intake(project, RAW_SCADA.name, now)
        self._readings, self._inputs = VersionWriter(lake, RAW_SCADA), VersionWriter(lake, RAW_SCADA_INPUTS)
        self._units = MeterUnits(lake)
        registers = lake.bookmark(_REGISTERS) or {}
        self._registers = {meter: (pd.Timestamp(time), value) for meter, (time, value) in registers.items()}
        self._registers_read_again: dict[str, tuple[pd.Timestamp, float]] = {}

    def run(self) -> Report:
        self._intake.take_files(self._read_file)
        for source in self._project.settings.load:
            if source.database:
                self._take_database(source, source.database)
        self._readings.flush()
        self._inputs.flush()
        self._units.save(forget_unused=self._readings.has_withdrawn)
        lake = self._project.lake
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
        if file.record and file.record.settings_digest != file.settings_digest:
            # Under new settings the files are read again, each going on from the one before and not from the newest.
            load = read_load(file.path, reading, self._registers | self._registers_read_again)
            self._registers_read_again |= load.last_registers
        else:
            load = read_load(file.path, reading, self._registers)
        edges = pd.concat([rows["time"].agg(["min", "max"]) for rows in (load.readings, load.inputs)])
        unit = pd.DataFrame({"unit": [load.reading.unit or ""]})
        return Content((load.readings, load.inputs, unit), edges, partial(self._store, source, load))

    def _take_database(self, source: LoadSource, database: Database) -> None:
        lake, key = self._project.lake, settings_digest(source, self._project.settings.timezone)
        watermarks = lake.bookmark(_WATERMARKS) or {}
        try:
            rows = read_database(database, reading_of(self._project, source), watermarks.get(key), self._registers)
            if rows.load is not None:
                self._store(source, rows.load, Delivery(database.source, self._intake.received))
        except InputError as error:
            self._intake.report.problems.append(with_keys_for_flags(error))
        else:
            lake.set_bookmark(_WATERMARKS, watermarks | {key: rows.watermark})

    def _store(self, source: LoadSource, load: LoadFile, delivery: Delivery) -> None:
        readings = self._units.converted(load, source, bool(delivery.misread)).rename(columns={"site": "meter"})
        inputs = load.inputs.assign(issued_at=pd.Series(pd.NaT, load.inputs.index, dtype=INSTANT))
        store_series(self._readings, readings, load.reading, source, delivery)
        store_series(self._inputs, inputs, load.reading, source, delivery)
        for meter, last in load.last_registers.items():
            if meter not in self._registers or self._registers[meter][0] <= last[0]:
                self._registers[meter] = last
