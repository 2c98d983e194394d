"""One run's pass over the files of a raw table: skip the known, wait for the unfinished, set aside the bad."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from assets.ingestion.availability import Period
from assets.ingestion.files import FileRecord, SourceFile, list_files
from assets.ingestion.tables import SOURCE_FILES
from assets.project import METER_UNITS, Project
from forecasting.errors import InputError
from forecasting.sources.reading import with_keys_for_flags
from forecasting.sources.site_names import with_known_sites

_LATEST_RUN, _IS_LIVE = "latest_ingestion", "has_ingested_by_the_clock"
_INSTANT = pd.Timedelta(microseconds=1)
_log = logging.getLogger(__name__)


@dataclass
class Report:
    files_read: int = 0
    rows_added: int = 0
    waiting: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unknown_sites: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Delivery:
    """What one source gave. `misread` spans what other settings made of the same file, which its rows replace."""

    label: str
    received: pd.Timestamp
    misread: Period | None = None


@dataclass(frozen=True)
class Content:
    """A file's frames, the times of its rows, and how to store them once the file has proved whole."""

    frames: Sequence[pd.DataFrame]
    times: pd.Series
    store: Callable[[Delivery], None]


def ingestion_time(project: Project, now: pd.Timestamp, by_clock: bool) -> pd.Timestamp:
    """Once a project has run by the clock, its files really arrive, and no as-of time may date them back."""
    if project.lake.bookmark(_IS_LIVE):
        return now if by_clock else pd.Timestamp.now("UTC").as_unit("us")
    if by_clock:
        project.lake.set_bookmark(_IS_LIVE, True)
    return now


class Intake:
    """Use inside a transaction, so that a file counts as read exactly when its rows are stored."""

    def __init__(self, project: Project, table: str, now: pd.Timestamp) -> None:
        self._project, self._table, self.report = project, table, Report()
        runs = project.lake.bookmark(_LATEST_RUN) or {}
        # What an earlier run did not see had not arrived by then, even if this run looks further back.
        self._earliest = pd.Timestamp(runs[table]) + _INSTANT if table in runs else now
        self.received = max(now, self._earliest)
        project.lake.set_bookmark(_LATEST_RUN, runs | {table: max(now, pd.Timestamp(runs.get(table, now))).isoformat()})

    def take_files(self, read: Callable[[SourceFile], Content]) -> set[str]:
        """Returns the labels of all the files that are there."""
        files, unmatched = list_files(self._project, self._table)
        self.report.problems += [
            f"No file matches {pattern!r}. Check `files` in wattcast.toml." for pattern in unmatched
        ]
        due = [file for file in files if not file.is_as_recorded or (file.record and file.record.problem)]
        youngest = min((file.age_seconds for file in due), default=float("inf"))
        time.sleep(max(self._project.settings.storage.settle_seconds - youngest, 0))
        records = [record for file in due if (record := self._take(file, read))]
        self.report.problems += [record.problem for record in records if record.problem]
        self._project.lake.upsert(SOURCE_FILES, pd.DataFrame(records))
        return {file.label for file in files}

    def with_known_sites(self, rows: pd.DataFrame, label: str) -> pd.DataFrame:
        """Rows for an unknown name are reported and kept, since its readings may come later."""
        settings, meters = self._project.settings, self._project.lake.bookmark(METER_UNITS) or ()
        stations = filter(None, (site.station for site in settings.sites.values()))
        rows, problems = with_known_sites(rows, {*meters, *settings.sites, *settings.groups, *stations}, label)
        self.report.unknown_sites += problems
        return rows

    def _take(self, file: SourceFile, read: Callable[[SourceFile], Content]) -> FileRecord | None:
        if file.is_being_written():
            self.report.waiting.append(file.label)
            return None
        before = file.record or FileRecord(self._table, file.label, None, 0, 0, 0, "", "", "")
        record = replace(
            before, problem=None, bytes=file.bytes, modified_ns=file.modified_ns, settings_digest=file.settings_digest
        )
        try:
            # The reader refuses a file past the limit at once; hashing it would take long.
            digest = file.content_digest() if file.bytes <= file.source.max_megabytes * 2**20 else "too large"
            same_bytes = digest == before.content_digest
            if same_bytes and before.settings_digest == file.settings_digest and not before.problem:
                return record
            if file.bytes > 2**24:
                _log.info("Reading %s (%d MB)", file.label, file.bytes // 2**20)
            content = read(file)
        except InputError as error:
            return _set_aside(record, with_keys_for_flags(error))
        except OSError as error:
            return _set_aside(record, f"{file.path}: cannot read it ({error.strerror}).")
        except Exception as error:  # one odd file must not hold back every site's readings
            _log.exception("Reading %s failed", file.label)
            return _set_aside(
                record, f"{file.path}: a bug in Wattcast stopped its reading ({error!r}). Please report it."
            )
        if file.is_being_written():
            self.report.waiting.append(file.label)
            return None
        rows_digest = _digest(content.frames)
        if not same_bytes or rows_digest != before.rows_digest:
            modified = pd.Timestamp(file.modified_ns // 1000, unit="us", tz="UTC")
            misread = (before.first_time, before.last_time) if same_bytes and before.first_time else None
            try:
                content.store(Delivery(file.label, min(max(modified, self._earliest), self.received), misread))
            except InputError as error:
                return _set_aside(record, str(error))
        self.report.files_read += 1
        record = replace(record, first_time=content.times.min(), last_time=content.times.max())
        return replace(record, rows=len(content.frames[0]), content_digest=digest, rows_digest=rows_digest)


def _set_aside(record: FileRecord, problem: str) -> FileRecord:
    return replace(record, problem=problem.encode(errors="backslashreplace").decode())


def _digest(frames: Sequence[pd.DataFrame]) -> str:
    return "-".join(f"{int(pd.util.hash_pandas_object(frame, index=False).sum()):x}" for frame in frames)
