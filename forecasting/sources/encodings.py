"""Which encoding a file's text is in."""

from forecasting.errors import InputError
from forecasting.sources.reading import Reading

# On mostly numeric files, open-ended detection takes Western text for something rarer.
_CANDIDATES = ["utf_8", "utf_16", "utf_16_le", "cp1252", "gb18030"]


def encoding_of(source: str, head: bytes, reading: Reading) -> str:
    if reading.encoding:
        return reading.encoding
    from charset_normalizer import from_bytes

    matches = from_bytes(head, cp_isolation=_CANDIDATES, threshold=1.0, preemptive_behaviour=False)
    # Bytes are hardly ever valid UTF-8 by accident, however odd the text.
    best = max(matches, key=lambda match: "utf_8" in match.could_be_from_charset, default=None)
    if best is None:
        raise undecodable(source, "text in a common encoding")
    return best.encoding.replace("_", "-")


def undecodable(source: str, encoding: str) -> InputError:
    return InputError(
        f"{source}: the content is not {encoding}. Save it as UTF-8, or name its encoding with --encoding."
    )
