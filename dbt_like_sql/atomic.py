"""Put a file in place whole or not at all, even across a kill or a power cut."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from dbt_like_sql.errors import LakeError

DRAFT_SUFFIX = ".draft"
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft's path; when the block ends well, the draft becomes `path`."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}{DRAFT_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        _sync(draft)
        draft.replace(path)
        _sync(path.parent)
    except (OSError, duckdb.Error) as error:
        if any(os.strerror(code) in str(error) for code in _OUT_OF_ROOM):
            raise LakeError(f"No room to write {path}. Free some disk space and run again; nothing is lost.") from error
        raise
    finally:
        draft.unlink(missing_ok=True)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
