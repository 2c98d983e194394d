"""The YAML file beside a SQL model: what it means, how it is stored, and what must hold in it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

from dbt_like_sql.errors import LakeError
from dbt_like_sql.quoting import identifier, identifiers, literals

_CheckName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]


@dataclass(frozen=True)
class DataTest:
    """`failures` is an aggregate over the model's rows that counts those at fault."""

    name: str
    description: str
    failures: str


class AcceptedValues(BaseModel, frozen=True, extra="forbid"):
    accepted_values: tuple[str | int, ...] = Field(min_length=1)


class ColumnTwin(BaseModel, frozen=True, extra="forbid"):
    description: str = ""
    tests: tuple[Literal["not_null", "unique"] | AcceptedValues, ...] = ()


class Twin(BaseModel, frozen=True, extra="forbid"):
    """A column may be given as its description alone. `tests` maps a name to a condition on every row."""

    description: str = ""
    materialized: Literal["view", "table"] = "view"
    incremental: bool = False
    grain: tuple[str, ...] = ()
    columns: dict[
        str,
        Annotated[ColumnTwin, BeforeValidator(lambda text: {"description": text} if isinstance(text, str) else text)],
    ] = {}
    tests: dict[_CheckName, str] = {}

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(yaml.safe_load(path.read_bytes()) or {})
        except yaml.YAMLError as error:
            raise LakeError(f"{path} is not valid YAML: {error}") from None
        except ValidationError as invalid:
            first = invalid.errors()[0]
            raise LakeError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None

    def data_tests(self) -> list[DataTest]:
        tests = [_unique("one_row_per_grain", self.grain)] if self.grain else []
        for name, column in self.columns.items():
            tests += [_column_test(name, test) for test in column.tests]
        return tests + [_every_row(name, condition) for name, condition in self.tests.items()]


def _column_test(column: str, test: str | AcceptedValues) -> DataTest:
    label = "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in column)
    if isinstance(test, AcceptedValues):
        return _every_row(f"{label}_accepted_values", f"{identifier(column)} in ({literals(test.accepted_values)})")
    if test == "unique":
        return _unique(f"{label}_unique", (column,))
    return _every_row(f"{label}_not_null", f"{identifier(column)} is not null")


def _unique(name: str, columns: tuple[str, ...]) -> DataTest:
    return DataTest(
        name, f"One row for each {', '.join(columns)}.", f"count(*) - count(distinct row({identifiers(columns)}))"
    )


def _every_row(name: str, condition: str) -> DataTest:
    return DataTest(name, f"In every row, {condition}", f"count(*) filter (not ({condition}\n))")
