"""Electrical units, in headers and in cells."""

import re

_PREFIXES = {"": 1.0, "k": 1e3, "万k": 1e7, "M": 1e6, "G": 1e9, "T": 1e12}
_BASES = ("Wh", "W", "VAh", "VA", "varh", "var")
_UNITS = {(prefix + base).lower(): (prefix, base) for prefix in _PREFIXES for base in _BASES}
_UNITS |= {"千瓦": ("k", "W"), "兆瓦": ("M", "W"), "千瓦时": ("k", "Wh"), "兆瓦时": ("M", "Wh")}
_UNITS |= {"万千瓦": ("万k", "W"), "万千瓦时": ("万k", "Wh")}
_THOUSANDS = re.compile(r"(?:\bthousand|[(\[] ?(?:in |[x×] ?)?1?['’,.]?000s?) ?([kM])(?=W)", re.IGNORECASE)
_BRACKETED = re.compile(r"[(\[（]([^)\]）]*)[)\]）]")


def electrical_unit(word: str) -> str | None:
    """The usual spelling of a unit of power or energy: KWH gives kWh."""
    parts = _UNITS.get(word.strip().lower())
    return "".join(parts) if parts else None


def unit_in_header(name: str) -> str | None:
    name = _THOUSANDS.sub(lambda found: "(M" if found[1].lower() == "k" else "(G", name)
    bracketed = " ".join(_BRACKETED.findall(name))
    for word in re.findall(r"万?(?:[A-Za-z]+|[千兆]瓦时?)", f"{bracketed} {name}"):
        unit = electrical_unit(word)
        # Outside brackets, a lone W or VA is more likely a direction or a place.
        if unit and (unit not in _BASES or unit == "Wh" or word in bracketed):
            return unit
    return None


def bracketed_unit(name: str) -> str:
    return next(iter(_BRACKETED.findall(name)), "").strip()


def without_brackets(name: str) -> str:
    return " ".join(_BRACKETED.sub(" ", name).split())


def conversion(unit: str, wanted: str) -> float | None:
    """The factor from one unit to another, or None if they measure different things."""
    if unit.lower() == wanted.lower():
        return 1.0
    source, target = _UNITS.get(unit.lower()), _UNITS.get(wanted.lower())
    if source is None or target is None or source[1] != target[1]:
        return None
    return _PREFIXES[source[0]] / _PREFIXES[target[0]]
