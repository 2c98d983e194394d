"""Open a file that may be gzipped or zipped, refusing one that would unpack past the size limit."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from forecasting.errors import InputError
from forecasting.sources.names import listed
from forecasting.sources.reading import Reading

_BEST_DEFLATE_RATIO = 1032
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def check_size(source: object, size: int, reading: Reading) -> None:
    if size > reading.max_megabytes * 2**20:
        raise InputError(
            f"{source}: holds more than the limit of {reading.max_megabytes} MB once unpacked. "
            "Split it into several files, or raise --max-megabytes."
        )


@contextmanager
def unpacked(path: Path, reading: Reading) -> Iterator[IO[bytes]]:
    """The file's content, as a seekable stream."""
    try:
        if not path.is_file():
            problem = "this is not a file" if path.exists() else "there is no such file"
            raise InputError(f"{path}: {problem}. Check the path.")
        size = path.stat().st_size
        check_size(path, size, reading)
        with path.open("rb") as file:
            magic = file.read(4)
            file.seek(0)
            if magic.startswith(b"\x1f\x8b"):
                yield _gunzipped(path, file, size, reading)
            elif magic == b"PK\x03\x04":
                yield _unzipped(path, file, reading)
            else:
                yield file
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: the archive is damaged or cut short ({error}). Copy it again.") from None
    except PermissionError:
        raise InputError(f"{path}: permission to read it was denied. Change its owner or mode.") from None


def _gunzipped(path: Path, file: IO[bytes], size: int, reading: Reading) -> IO[bytes]:
    stream = gzip.GzipFile(fileobj=file)
    if size * _BEST_DEFLATE_RATIO > reading.max_megabytes * 2**20:
        # The size in gzip's trailer wraps at 4 GB and covers only the last member, so count, keeping nothing.
        while stream.read(2**20):
            check_size(path, stream.tell(), reading)
        stream.seek(0)
    return cast(IO[bytes], stream)


def _unzipped(path: Path, file: IO[bytes], reading: Reading) -> IO[bytes]:
    """A workbook stays as it is; any other archive gives up its one file."""
    archive = zipfile.ZipFile(file)
    check_size(path, sum(member.file_size for member in archive.infolist()), reading)
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if _WORKBOOK_PARTS.intersection(names):
        file.seek(0)
        return file
    if len(names) != 1 and reading.sheet not in names:
        raise InputError(f"{path}: the archive holds {listed(names) or 'nothing'}. Choose a file with --sheet.")
    try:
        return archive.open(reading.sheet if reading.sheet in names else names[0])
    except (RuntimeError, NotImplementedError) as error:
        raise InputError(f"{path}: the archive cannot be opened ({error}). Unpack it first.") from None
