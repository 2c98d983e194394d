"""Which encoding a file's text is in."""

import chardet

from forecasting.errors import InputError
from forecasting.sources.reading import Reading

HEAD_BYTES = 2**20
# On mostly numeric files, open-ended detection takes Western text for something rarer.
_CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "gb18030"]


def encoding_of(head: bytes, reading: Reading) -> str:
    if reading.encoding:
        return reading.encoding
    return chardet.detect(head, max_bytes=HEAD_BYTES, include_encodings=_CANDIDATES)["encoding"] or "utf-8"


def undecodable(source: str, encoding: str) -> InputError:
    return InputError(
        f"{source}: the content is not {encoding}. Save it as UTF-8, or name its encoding with --encoding."
    )
