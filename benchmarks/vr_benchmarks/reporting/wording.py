"""The names of columns and settings, put in words and units."""

import math
import re
from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

_LARGE = {1: "", 1e3: "k", 1e6: "M", 1e9: "G", 1e12: "T"}
_SMALL = {1e-9: "n", 1e-6: "µ", 1e-3: "m", 1: ""}
_PLAIN = {1.0: ""}
_UNITS: dict[str, tuple[str, dict[float, str]]] = {  # by the last word of a name
    "bits": ("bit", _LARGE),
    "bps": ("bit/s", _LARGE),
    "hz": ("Hz", _LARGE),
    "s": ("s", _SMALL),
    "j": ("J", _SMALL),
    "w": ("W", _SMALL),
    "m": ("m", _PLAIN),
    "mps": ("m/s", _PLAIN),
    "db": ("dB", _PLAIN),
    "dbm": ("dBm", _PLAIN),
    "deg": ("°", _PLAIN),
}
_SPELLINGS = {
    "num": "number of",
    "env": "environment",
    "qoe": "QoE",
    "uavs": "UAVs",
    "360": "360°",
} | {each: each.upper() for each in ("sbs", "uav", "snr", "sinr", "los", "nlos")}


class Quantity(NamedTuple):
    words: str
    unit: str = ""
    scale: float = 1  # of `unit`, in the stored values' own

    def label(self, qualifier: str = "") -> str:
        """As in `Energy, mean per slot (mJ)`."""
        words = ", ".join(filter(None, [self.words, qualifier]))
        return f"{words} ({self.unit})" if self.unit else words


def quantity(name: str, values: Iterable[float] = ()) -> Quantity:
    """A name such as `cache_bits` in words, with the multiple of its unit that suits `values`."""
    *rest, last = words = re.split(r"[_.]", re.sub(r"^num_sbs$", "num_SBSs", name))
    unit, prefixes = _UNITS.get(last, ("", _PLAIN)) if rest else ("", _PLAIN)
    text = " ".join(_SPELLINGS.get(word, word) for word in (rest if unit else words)).strip()
    largest = max((abs(value) for value in values if np.isfinite(value)), default=0) or 1
    scale = max((each for each in prefixes if each <= largest), default=min(prefixes))
    return Quantity(text[:1].upper() + text[1:], prefixes[scale] + unit, scale)


def stated(name: str, value: Any) -> str:
    """A setting with its value, as in `cache: 100 Mbit`."""
    words, unit, scale = quantity(name, [value] if are_numbers([value]) else [])
    words = words if words[:2].isupper() else words[:1].lower() + words[1:]
    text = f"{value / scale:.10g} {unit}" if are_numbers([value]) else str(value)
    return f"{words}: {text}".strip()


def are_numbers(values: Iterable[Any]) -> bool:
    return all(
        isinstance(each, Real) and not isinstance(each, bool) and not math.isnan(each)
        for each in values
    )


def score_quantity(scoring: dict[str, str]) -> Quantity:
    """A problem's score, whose unit is left out where its wording names it."""
    wording, unit = scoring["wording"], scoring["unit"]
    return Quantity(wording, "" if unit.casefold() in wording.casefold() else unit)


def decimals(means: Iterable[float], half_widths: Iterable[float]) -> int:
    """Enough for 3 digits of the largest mean and, with up to 2 more, for every half-width."""
    largest = max((abs(mean) for mean in means if np.isfinite(mean)), default=0) or 1
    widths = [width for width in half_widths if width > 1e-5 * largest]  # less is rounding
    for_means = 2 - int(np.floor(np.log10(largest)))
    for_widths = -int(np.floor(np.log10(min(widths)))) if widths else 0
    return max(0, for_means, min(for_widths, for_means + 2))


def file_name(text: str) -> str:
    """In characters that any file system and LaTeX take."""
    spelled = text.encode("ascii", "backslashreplace").decode()
    return re.sub(r"\W+", "-", spelled)[:120].strip("-")


def file_names(stem: str, titles: list[str]) -> list[str]:
    """A different name for each title."""
    names = [file_name(stem if len(titles) == 1 else f"{stem}-{title}") for title in titles]
    if len({name.lower() for name in names}) < len(names):
        return [f"{name}-{number}" for number, name in enumerate(names, 1)]
    return names
