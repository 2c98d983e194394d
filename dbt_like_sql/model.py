"""SQL models: a SELECT in a file, which names what it reads with `ref()` and `source()`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Self

from dbt_like_sql.errors import LakeError
from dbt_like_sql.lake.table import TABLE_NAME
from dbt_like_sql.lake.views import reference
from dbt_like_sql.twin import Twin

BUILT_IN_MODELS = Path(__file__).with_name("models")

# As in dbt, source() may name a schema before the table. There is only one, so it is ignored.
_CALL = re.compile(r"""\{\{\s*(ref|source)\(\s*(?:['"]\w+['"]\s*,\s*)?['"](\w+)['"]\s*\)\s*\}\}""")
_COMMENT_LINE = re.compile(r"^[ \t]*--.*$", re.MULTILINE)


@dataclass(frozen=True)
class Model:
    """`refs` are other models; `sources` are tables that Python writes."""

    path: Path
    sql: str
    refs: tuple[str, ...]
    sources: tuple[str, ...]
    twin: Twin

    @classmethod
    def read(cls, path: Path) -> Self:
        if not TABLE_NAME.fullmatch(path.stem):
            raise LakeError(f"{path}: a model is named after its file. Use lower-case letters, digits and underscores.")
        try:
            text = _COMMENT_LINE.sub("", path.read_text(encoding="utf-8-sig"))
        except UnicodeError:
            raise LakeError(f"{path}: the file is not UTF-8 text. Save it as UTF-8.") from None
        calls = dict.fromkeys(_CALL.findall(text))
        sql = _CALL.sub(lambda call: reference(call[2]), text).rstrip().removesuffix(";") + "\n"
        if other := re.search(r"\{\{.*?\}\}|\{%.*?%\}", sql):
            raise LakeError(
                f"{path}: {other[0]} is not understood. Use {{{{ ref('model') }}}} or {{{{ source('table') }}}}."
            )
        twins = [twin for ending in (".yml", ".yaml") if (twin := path.with_suffix(ending)).exists()]
        refs, sources = (tuple(name for kind, name in calls if kind == wanted) for wanted in ("ref", "source"))
        return cls(path, sql, refs, sources, Twin.read(twins[0]) if twins else Twin())

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def upstream(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.refs, *self.sources)))


def find_models(folders: Iterable[Path]) -> list[Model]:
    """All the models under these folders, each after those that it reads."""
    models: dict[str, Model] = {}
    for path in (path for folder in folders for path in sorted(folder.rglob("[!.]*.sql"))):
        if path.stem in models:
            raise LakeError(f"{path}: there is already a model {path.stem}, in {models[path.stem].path}. Rename it.")
        models[path.stem] = Model.read(path)
    for model in models.values():
        if unknown := [name for name in model.refs if name not in models]:
            raise LakeError(
                f"{model.path}: there is no model {unknown[0]!r}. For a table that the pipeline writes, "
                f"use source('{unknown[0]}'). The models are {', '.join(sorted(models))}."
            )
    try:
        order = list(TopologicalSorter({name: model.upstream for name, model in models.items()}).static_order())
    except CycleError as error:
        raise LakeError(f"The models {' -> '.join(error.args[1])} read each other. Remove one ref().") from None
    return [models[name] for name in order if name in models]
