import textwrap

import pytest

from forecasting.sources import Reading, read_load


@pytest.fixture
def saved(tmp_path):
    """Write text, or bytes, to a file and give its path."""

    def save(content, name="export.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(textwrap.dedent(content).lstrip("\n").encode(encoding) if is_text else content)
        return path

    return save


@pytest.fixture
def read(saved):
    """Read text as a load file, in UTC unless told otherwise."""
    return lambda content, **settings: read_load(saved(content), Reading(**{"timezone": "UTC"} | settings))
