"""Tell a notice that was edited or cancelled from one that has only dropped out of a feed of the newest."""

from collections.abc import Collection
from pathlib import PurePath

import pandas as pd

from assets.ingestion.tables import LISTED_TEXT, SOURCE_FILES
from dbt_like_sql.lake import Lake
from forecasting.sources.documents import PROSE_ENDINGS

_AMONG = "file in (select unnest(?::varchar[]))"


def retracted(before: pd.DataFrame, after: pd.DataFrame, timezone: str) -> pd.Series:
    """The documents that a file has lost, though it still has an older one, or a new one of the same moment."""
    was_there = after["document_id"].isin(before["document_id"])
    kept, new = after["published_at"][was_there], after["published_at"][~was_there]
    lost = before[~before["document_id"].isin(after["document_id"])]
    published = lost["published_at"]
    # Two nights' files may share a date without a time, which then proves nothing.
    has_moved_on = bool((new > before["published_at"].max()).any())
    local = published.dt.tz_convert(timezone).dt.tz_localize(None)
    is_telling = (local != local.dt.normalize()) | (not has_moved_on)
    is_edited = published.isin(new) & (is_telling | bool(len(kept)))
    is_cancelled = (published > kept.min()) | ((published == kept.min()) & is_telling)
    return lost["document_id"][is_edited | is_cancelled]


class Listings:
    """What each file of notices held when it was last read. Use inside a transaction."""

    def __init__(self, lake: Lake) -> None:
        self._lake, self._stored = lake, lake.read(LISTED_TEXT)
        self._rows_of = self._stored.groupby("file").indices
        self._changed: dict[str, pd.DataFrame] = {}

    def held_by(self, file: str) -> pd.DataFrame:
        return self._stored.iloc[self._rows_of.get(file, [])]

    def note(self, file: str, documents: pd.DataFrame) -> None:
        self._changed[file] = documents[["document_id", "published_at"]].assign(file=file)

    def save(self, present: Collection[str]) -> pd.DataFrame:
        """Returns the rows of the files that are present."""
        if self._changed:
            self._lake.replace(LISTED_TEXT, pd.concat(self._changed.values()), _AMONG, [list(self._changed)])
        listed = self._lake.read(LISTED_TEXT)
        return listed[listed["file"].isin(present)]

    def take_deleted(self, remaining: pd.DataFrame, present: Collection[str]) -> pd.Series:
        """The notices whose own file is gone from a folder that keeps an older one: it was not just cleared out."""
        prose = _in_own_files(self._stored)
        deleted, remaining = prose[~prose["file"].isin(present)], _in_own_files(remaining)
        if deleted.empty:
            return deleted["document_id"]
        # Forgotten, such a file is read again if it comes back.
        for table in (LISTED_TEXT, SOURCE_FILES):
            self._lake.delete(table, _AMONG, [deleted["file"].tolist()])
        oldest = remaining.groupby("folder")["published_at"].min().reindex(deleted["folder"]).set_axis(deleted.index)
        return deleted["document_id"][deleted["published_at"] > oldest]


def _in_own_files(listed: pd.DataFrame) -> pd.DataFrame:
    own = listed[listed["file"].str.lower().str.endswith(PROSE_ENDINGS) & ~listed["file"].duplicated(keep=False)]
    return own.assign(folder=[str(PurePath(file).parent) for file in own["file"]])
