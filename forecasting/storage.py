"""Store a stage's result or a model in one file: a zip of JSON, NumPy arrays and parquet, never a pickle."""

import dataclasses
import importlib
import io
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from forecasting.errors import InputError

FORMAT_VERSION = 1


def save(result: object, path: Path) -> None:
    """`result` is made of dataclasses, tuples, dictionaries with text keys, arrays, frames, times and plain values."""
    arrays: dict[str, Any] = {}
    tree = json.dumps({"format": FORMAT_VERSION, "result": _encode(result, arrays)})
    with path.open("wb") as file:
        # Boosters are text and shrink to a third; arrays of floats would hardly shrink.
        np.savez(file, allow_pickle=False, tree=np.frombuffer(zlib.compress(tree.encode(), 1), np.uint8), **arrays)


def load(path: Path) -> Any:
    with np.load(path, allow_pickle=False) as arrays:
        tree = json.loads(zlib.decompress(arrays["tree"].tobytes()))
        if tree["format"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer Wattcast. Upgrade to read it.")
        return _decode(tree["result"], arrays)


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    def put(array: np.ndarray) -> str:
        arrays[key := f"array{len(arrays)}"] = array
        return key

    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray():
            return {"array": put(value)}
        case pd.Timestamp():
            return {"time": value.isoformat()}
        case pd.DatetimeIndex():
            return {"times": put(value.tz_convert(None).to_numpy())}
        case pd.DataFrame():
            return {"frame": put(np.frombuffer(value.to_parquet(), np.uint8))}
        case tuple() | list():
            return [_encode(item, arrays) for item in value]
        case dict():
            return {"mapping": {key: _encode(item, arrays) for key, item in value.items()}}
    return {
        "class": f"{type(value).__module__}:{type(value).__name__}",
        "fields": {field.name: _encode(getattr(value, field.name), arrays) for field in dataclasses.fields(value)},
    }


def _decode(node: Any, arrays: Any) -> Any:
    match node:
        case list():
            return tuple(_decode(item, arrays) for item in node)
        case {"array": key}:
            return arrays[key]
        case {"time": text}:
            return pd.Timestamp(text)
        case {"times": key}:
            return pd.DatetimeIndex(arrays[key], tz="UTC")
        case {"frame": key}:
            return pd.read_parquet(io.BytesIO(arrays[key].tobytes()))
        case {"mapping": items}:
            return {key: _decode(item, arrays) for key, item in items.items()}
        case {"class": name, "fields": fields}:
            module, _, attribute = name.partition(":")
            kind: Any = getattr(importlib.import_module(module), attribute)
            if not dataclasses.is_dataclass(kind) or not isinstance(kind, type):
                raise InputError(f"A stored model names {name}, which is not a dataclass.")
            return kind(**{key: _decode(item, arrays) for key, item in fields.items()})
    return node
