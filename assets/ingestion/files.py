"""Find the source files that are new or changed, and are no longer being written."""

import glob
import hashlib
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from assets.ingestion.tables import RAW_SCADA, RAW_TEXT, RAW_WEATHER, SOURCE_FILES
from assets.project import Project
from assets.settings.sources import Source

_UNFINISHED = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".download", ".swp", "~")


@dataclass(frozen=True)
class FileRecord:
    """A row of `source_files`."""

    feeds: str
    file: str
    problem: str | None
    rows: int
    bytes: int
    modified_ns: int
    content_digest: str
    settings_digest: str
    rows_digest: str
    first_time: pd.Timestamp | None = None
    last_time: pd.Timestamp | None = None


@dataclass(frozen=True)
class SourceFile:
    """A file as it was when listed. `record` is what an earlier run noted of it."""

    source: Source
    path: Path
    label: str
    bytes: int
    modified_ns: int
    settings_digest: str
    record: FileRecord | None

    @property
    def is_as_recorded(self) -> bool:
        record, now = self.record, (self.bytes, self.modified_ns, self.settings_digest)
        return record is not None and (record.bytes, record.modified_ns, record.settings_digest) == now

    @property
    def age_seconds(self) -> float:
        """The size of it, since a file server's clock may be ahead."""
        return abs(time.time() - self.modified_ns / 1e9)

    def is_being_written(self) -> bool:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return True
        return (status.st_size, status.st_mtime_ns) != (self.bytes, self.modified_ns) or _has_a_writer(self.path)

    def content_digest(self) -> str:
        with self.path.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()[:16]


def sources_by_table(project: Project) -> dict[str, Sequence[Source]]:
    settings = project.settings
    return {
        RAW_SCADA.name: settings.load,
        RAW_WEATHER.name: (*settings.weather, *settings.plans),
        RAW_TEXT.name: settings.text,
    }


def has_new_files(project: Project) -> bool:
    """Whether a run would now read something. It opens no file that is unchanged."""
    return any(
        not file.is_as_recorded
        and file.age_seconds >= project.settings.storage.settle_seconds
        and not file.is_being_written()
        for table in sources_by_table(project)
        for file in list_files(project, table)[0]
    )


def list_files(project: Project, table: str) -> tuple[list[SourceFile], list[str]]:
    """The files that feed a table, from the oldest to the newest, and the patterns that match none."""
    if not (sources := sources_by_table(project)[table]):
        return [], []
    stored = project.lake.read(SOURCE_FILES, "feeds = ?", [table]).astype(object)
    records = {row["file"]: FileRecord(**row) for row in stored.where(stored.notna(), None).to_dict("records")}
    files, unmatched, uses = [], [], Counter[Path]()
    for source in sources:
        digest = settings_digest(source, project.settings.timezone)
        matches = {pattern: list(matching_files(project.folder, pattern)) for pattern in source.files}
        unmatched += [pattern for pattern, found in matches.items() if not found]
        for path, status in dict(pair for found in matches.values() for pair in found).items():
            uses[path] += 1
            name = path.relative_to(project.folder) if path.is_relative_to(project.folder) else path
            label = os.fsencode(name).decode(errors="backslashreplace") + (f"#{uses[path]}" if uses[path] > 1 else "")
            files.append(
                SourceFile(source, path, label, status.st_size, status.st_mtime_ns, digest, records.get(label))
            )
    return sorted(files, key=lambda file: (file.modified_ns, file.label)), unmatched


def settings_digest(source: Source, timezone: str) -> str:
    """Of the settings that decide what is read from a source."""
    settings = source.model_dump_json(exclude={"files", "delay"}, exclude_defaults=True)
    return hashlib.sha256(f"{settings}{source.timezone or timezone}".encode()).hexdigest()[:16]


def matching_files(folder: Path, pattern: str) -> Iterator[tuple[Path, os.stat_result]]:
    literal = folder / Path(pattern).expanduser()
    if literal.is_dir():
        paths = [literal / name for name in glob.glob("**", root_dir=literal, recursive=True)]  # noqa: PTH207
    elif literal.is_file():
        paths = [literal]
    else:
        names = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
        paths = [folder / name for name in names]
    for path in paths:
        if path.is_file() and not path.name.startswith("~$") and not path.name.lower().endswith(_UNFINISHED):
            try:
                yield path, path.stat()
            except FileNotFoundError:
                continue


def _has_a_writer(path: Path) -> bool:
    """Linux refuses a read lease on a file that any process has open for writing, however long its copy has stalled."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with path.open("rb") as file:
            # The default signal for a broken lease would end this process.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return True
    except OSError:
        pass  # only a file's owner may ask
    return False
