"""Notices and news: from a table with a row each, or from text and Markdown files."""

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from forecasting.cleaning import utc_times
from forecasting.errors import InputError
from forecasting.sources import description
from forecasting.sources.dates import NO_TIME
from forecasting.sources.encodings import encoding_of, undecodable
from forecasting.sources.files import open_table
from forecasting.sources.names import bare, find_column, listed, named
from forecasting.sources.reading import Reading
from forecasting.sources.table import Table, counted
from forecasting.sources.timeline import moments
from forecasting.sources.unpacking import unpacked

MAX_DOCUMENT_BYTES = 100_000
PROSE_ENDINGS = (".md", ".markdown", ".txt")
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods", ".gz")
_FIELDS = {
    "published_at": "publishedat published publicationdate issuedat date time timestamp datetime datum 发布时间 日期",
    "text": "text body content message notice description headline title 内容 正文",
    "site": "site 站点",
    "category": "category 类别",
    "effective_from": "effectivefrom validfrom",
    "effective_to": "effectiveto validto validuntil",
}
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[T_ ](\d\d)[-:.h]?(\d\d))?(?!\d)")


@dataclass(frozen=True)
class DocumentFile:
    """`documents` has site (null: every site), document_id, published_at, text, category, effective_from and _to.

    `effective_to` is the first instant after the period. A date without a time counts whole: a document is
    published, and its period ends, at the end of that day.
    """

    source: str
    documents: pd.DataFrame
    reading: Reading
    notes: tuple[str, ...] = ()

    def describe(self) -> str:
        return description.of_documents(self.source, self.reading, self.documents, self.notes)


def read_documents(path: Path | str, reading: Reading | None = None) -> DocumentFile:
    """A table of documents, one text or Markdown file, or a folder of either."""
    path, reading = Path(path), reading or Reading()
    files = [path]
    if path.is_dir():
        visible = (
            file for file in path.rglob("*") if not any(part[0] in ".~" for part in file.relative_to(path).parts)
        )
        files = sorted(file for file in visible if file.suffix.lower() in PROSE_ENDINGS + _TABLES and file.is_file())
    prose = [file for file in files if file.suffix.lower() in PROSE_ENDINGS and not _is_table(file, reading)]
    tables = [(open_table(file, reading), reading) for file in sorted(set(files) - set(prose))]
    if prose or not tables:
        tables.append(
            (_prose_table(path, prose, reading), reading.model_copy(update=dict.fromkeys(("time", "text", "site"))))
        )
    parts = [_read_table(*pair) for pair in tables]
    return _distinct(str(path), [frame for frame, _ in parts], reading if path.is_dir() or prose else parts[0][1])


def documents_from_frame(frame: pd.DataFrame, reading: Reading | None = None) -> DocumentFile:
    table = Table.from_frame("the data frame", frame)
    documents, understood = _read_table(table, reading or Reading())
    return _distinct(table.source, [documents], understood)


def _distinct(source: str, frames: list[pd.DataFrame], reading: Reading) -> DocumentFile:
    everything = pd.concat(frames, ignore_index=True)
    documents = everything.drop_duplicates("document_id").sort_values(
        ["published_at", "document_id"], ignore_index=True
    )
    notes = [f"Left out: {counted(len(everything) - len(documents), 'duplicate')}."] * (
        len(documents) < len(everything)
    )
    return DocumentFile(source, documents, reading, tuple(notes))


def _read_table(table: Table, reading: Reading) -> tuple[pd.DataFrame, Reading]:
    stated = {
        "published_at": (reading.time, "--time"),
        "text": (reading.text, "`text`"),
        "site": (reading.site, "--site"),
    }
    columns = {field: named(table, names) for field, names in _FIELDS.items()}
    columns |= {field: find_column(table, name, option) for field, (name, option) in stated.items() if name}
    time_column, text_column = columns["published_at"], columns["text"]
    if time_column is None or text_column is None:
        missing = "text" if time_column else "published_at"
        raise table.error(f"there is no column {missing!r} among {listed(table.names)}. Add it, or rename one.")

    text = pc.replace_substring(table.text(text_column), "\r\n", "\n")
    text = pc.utf8_trim_whitespace(pc.replace_substring(text, "\u00a0", " "))
    if (is_large := pc.binary_length(text).to_numpy() > MAX_DOCUMENT_BYTES).any():
        raise table.error(_too_large(), int(np.argmax(is_large)))
    # A row without text says nothing, and a repeated header is no document.
    has_text = ~np.isin(text.to_numpy(), ["", text_column])
    table, text = table.keep(has_text), text.filter(has_text)
    times = {
        field: moments(table, name, reading, at_day_end=field != "effective_from", is_required=field == "published_at")
        if name
        else np.full(len(table), NO_TIME)
        for field in ("published_at", "effective_from", "effective_to")
        for name in [columns[field]]
    }
    if (is_reversed := (times["effective_to"] != NO_TIME) & (times["effective_to"] < times["effective_from"])).any():
        raise table.error("effective_to is before effective_from. Correct one of them.", int(np.argmax(is_reversed)))

    labels = {field: table.labels(name) if (name := columns[field]) else None for field in ("site", "category")}
    documents = pd.DataFrame(labels | {field: utc_times(time) for field, time in times.items()})
    documents = documents.assign(text=text.to_pandas()).astype({"site": "str", "category": "str", "text": "str"})
    contents = zip(
        documents["site"].tolist(), text.to_pylist(), *(time.tolist() for time in times.values()), strict=True
    )
    documents["document_id"] = pd.array([_identifier(*content) for content in contents], dtype="str")
    order = ["site", "document_id", "published_at", "text", "category", "effective_from", "effective_to"]
    return documents[order], reading.completed(time=time_column, text=text_column)


def _identifier(site: object, text: str, *times: int) -> str:
    """The same words on another day are another document: a plant reuses its notices."""
    content = f"{site if isinstance(site, str) else ''}\n{times}\n{' '.join(text.split())}"
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def _too_large() -> str:
    return f"the document is larger than the limit of {MAX_DOCUMENT_BYTES // 1000} kB. Shorten it, or split it."


def _is_table(file: Path, reading: Reading) -> bool:
    """A spreadsheet saves tab-separated tables as .txt."""
    with unpacked(file, reading) as stream:
        first_line = stream.readline(500).replace(b"\0", b"")
    return re.search(rb"(?i)published.?at.*[\t,;].*text|text.*[\t,;].*published.?at", first_line) is not None


def _prose_table(folder: Path, files: list[Path], reading: Reading) -> Table:
    records = [_prose_record(file, reading) for file in files]
    table = Table.from_values(str(folder), {field: [record.get(field, "") for record in records] for field in _FIELDS})
    return replace(table, rows=np.array(files, object))


def _prose_record(file: Path, reading: Reading) -> dict[str, str]:
    """Fields come from the front matter, and the date else from the name: copying a file changes its own times."""
    if file.stat().st_size > MAX_DOCUMENT_BYTES:
        raise InputError(f"{file}: {_too_large()}")
    content = file.read_bytes()
    encoding = encoding_of(content, reading)
    try:
        text = "\n".join(content.decode(encoding).lstrip("\ufeff").splitlines())
    except UnicodeError:
        raise undecodable(str(file), encoding) from None
    stated = {}
    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
        pairs = (line.partition(":") for line in front_matter[1].splitlines())
        stated = {bare(key): value.strip().strip("\"'") for key, _, value in pairs}
    record = {
        field: next((stated[key] for key in keys.split() if key in stated), "") for field, keys in _FIELDS.items()
    }
    record["text"] = f"{record['text']}\n{text}".strip()
    if not record["published_at"] and (date := _DATE_IN_NAME.search(file.name)):
        record["published_at"] = "-".join(date.groups()[:3]) + (f" {date[4]}:{date[5]}" if date[4] else "")
    if record["text"] and not record["published_at"]:
        raise InputError(
            f"{file}: the document has no date. Begin its name with one, as in 2024-03-01-notice.md, "
            "or give published_at in its front matter."
        )
    return record
