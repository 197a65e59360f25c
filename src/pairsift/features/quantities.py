"""Quantities in a requirement, as ranges in base units: "within 3 hours" equals "at most 180 minutes"."""

import math
import re
from dataclasses import dataclass

_DAY = 86400
_SCALES: dict[str, dict[str, float]] = {
    "time": {
        "microsecond|usec|µs": 1e-6,
        "millisecond|msec|ms": 1e-3,
        "second|sec|s": 1,
        "minute|min": 60,
        "hour|hr|h": 3600,
        "day|calendar day": _DAY,
        "business day|working day": _DAY * 7 / 5,
        "week": 7 * _DAY,
        "month": 365 / 12 * _DAY,
        "year|yr": 365 * _DAY,
    },
    "length": {
        "millimetre|millimeter|mm": 1e-3,
        "centimetre|centimeter|cm": 1e-2,
        "metre|meter|m": 1,
        "kilometre|kilometer|km": 1e3,
        "inch|inches": 0.0254,
        "foot|feet|ft": 0.3048,
        "mile": 1609.344,
    },
    "speed": {"m/s": 1, "km/h|kph": 1 / 3.6, "mph": 0.44704, "knot": 0.51444},
    "mass": {"milligram|mg": 1e-3, "gram|g": 1, "kilogram|kg": 1e3, "tonne": 1e6, "pound|lb": 453.592},
    "volume": {"millilitre|milliliter|ml": 1e-3, "litre|liter|l": 1},
    "data": {"bit": 1 / 8, "byte": 1, "kilobyte|kb|kib": 1e3, "megabyte|mb|mib": 1e6, "gigabyte|gb|gib": 1e9}
    | {"terabyte|tb|tib": 1e12},
    "bit rate": {"bps": 1, "kbps|kbit/s": 1e3, "mbps|mbit/s": 1e6, "gbps|gbit/s": 1e9},
    "frequency": {"hertz|hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "voltage": {"millivolt|mv": 1e-3, "volt|v": 1, "kv": 1e3},
    "power": {"watt|w": 1, "kilowatt|kw": 1e3},
    "pressure": {"pa": 1, "kpa": 1e3, "bar": 1e5, "psi": 6894.76},
    "share": {"%|percent|per cent": 1},
    "temperature": {
        "°c|° c|degree celsius|degrees celsius|degrees c|celsius": 1,
        "°f|° f|degree fahrenheit|degrees fahrenheit|degrees f|fahrenheit": 5 / 9,
    },
    "clock": {"am|a.m.|pm|p.m.": 1},
}
_UNITS = {
    name: (dimension, scale)
    for dimension, units in _SCALES.items()
    for names, scale in units.items()
    for name in names.split("|")
}
_PERIODS = {
    "hourly": "hour",
    "daily": "day",
    "nightly": "day",
    "weekly": "week",
    "monthly": "month",
    "yearly": "year",
    "annually": "year",
}
_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: value for value, word in enumerate(_BELOW_TWENTY.split())}
_NUMBER_WORDS |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)}
_MULTIPLES = {"hundred": 100, "thousand": 1000, "million": 10**6}

_UPPER = (
    r"(?:no|not) (?:more|greater|longer|later|larger|higher) than|not (?:to )?exceed(?:ing)?|at most|up to|within"
    r"|(?:less|fewer|lower|shorter|smaller) than(?: or equal to)?|max(?:imum)?(?: of)?|limited to|below|under|<=?|≤"
)
_LOWER = (
    r"(?:no|not) (?:less|fewer|earlier|shorter|lower) than|at least|min(?:imum)?(?: of)?|exceed(?:s|ing)?"
    r"|(?:more|greater|longer|larger|higher) than(?: or equal to)?|above|over|>=?|≥"
)
_NUMBER_WORD = "|".join(sorted(_NUMBER_WORDS, key=len, reverse=True))
_NUMBER = (
    rf"(?:\d{{1,2}}\^\d{{1,2}}(?!\d)|(?:(?<!\S)-)?\d{{1,12}}(?:,\d{{3}})*(?:[.:]\d+)?(?![.,:]?\d)"
    rf"|(?:{_NUMBER_WORD})(?:[- ](?:{_NUMBER_WORD}))?\b)"
    rf"(?: (?:{'|'.join(_MULTIPLES)})\b)?"
)
_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_BOUND = rf"(?:(?P<upper>{_UPPER})|(?P<lower>{_LOWER})) ?"  # at least
_RANGE_START = rf"between (?P<from>{_NUMBER}) and |(?P<start>{_NUMBER}) ?(?:to|-|–) ?(?=\d)"  # 5 to
_AMOUNT = (
    rf"(?:{_RANGE_START})?(?P<amount>(?P<number>{_NUMBER})"
    r"(?: \(\d+\))?"  # five (5)
    rf"(?:[- ]?(?P<unit>{_UNIT})s?)?)"
    r"(?: or (?:(?P<less>less|fewer)|(?P<more>more)))?"
)
_PERIOD = rf"(?P<period>{'|'.join(_PERIODS)})"  # daily
_ONE_UNIT = (  # half an hour, every day
    r"(?:(?P<half>half )|(?P<quarter>a quarter of ))?"
    r"(?:every|an?|once (?:an?|per)) (?P<single>second|minute|hour|day|week|month|year)"
)
_QUANTITY = re.compile(
    r"(?<![\w.#\[/])(?<!\w-)"  # not the end of a name, such as SYS-12
    rf"(?:{_BOUND})?(?P<currency>[$€£])?(?:{_AMOUNT}|{_PERIOD}|{_ONE_UNIT})"
    r"(?![\w/]|-\d)",
    re.IGNORECASE,
)
_COMPARISON = re.compile(r"\w+ than|exceed|above|over|below|under", re.IGNORECASE)
# After these a bare number is a name, as in "channel 2" or "Table 4".
_NAMING = re.compile(
    r"\b(?:(?i:table|figure|section|step|level|type|class|channel|zone|phase|stage|mode|tier|priority|version|port"
    r"|line|valve|pump|sensor|gate|door|floor|category|code|state|schedule|number|no\.)|(?<=\w )[A-Z]\w+) $"
)
_NAMING_REACH = 30  # characters before a number in which to look for those


@dataclass(frozen=True)
class Quantity:
    """The range from `low` to `high`, in its dimension's base unit. A bound has one infinite end."""

    dimension: str  # "count" when there is no unit
    low: float
    high: float
    text: str
    span: tuple[int, int]

    def equals(self, other: "Quantity") -> bool:
        """Whether both are the same range, in whatever units."""
        same_range = self._close(self.low, other.low) and self._close(self.high, other.high)
        return self.dimension == other.dimension and same_range

    def agrees(self, other: "Quantity") -> bool:
        """Equal, or the same figure with and without a bound."""
        figures = [end for end in (self.low, self.high) if math.isfinite(end)]
        share_a_figure = any(self._close(figure, end) for figure in figures for end in (other.low, other.high))
        one_is_exact = self.low == self.high or other.low == other.high
        return self.equals(other) or (self.dimension == other.dimension and share_a_figure and one_is_exact)

    def clashes(self, other: "Quantity") -> bool:
        """Two figures for one thing. A floor under a higher ceiling is a range, and no clash."""
        floor, ceiling = (self, other) if self.high == math.inf else (other, self)
        form_a_range = floor.high == math.inf and ceiling.low == -math.inf and floor.low < ceiling.high
        return self.dimension == other.dimension and not self.agrees(other) and not form_a_range

    def negated(self) -> "Quantity | None":
        """The limit that a negated comparison sets: "shall not take more than 5 s" is "at most 5 s"."""
        if not _COMPARISON.match(self.text):
            return None
        low, high = (-math.inf, self.low) if self.high == math.inf else (self.high, math.inf)
        return Quantity(self.dimension, low, high, f"not {self.text}", self.span)

    def _close(self, one: float, other: float) -> bool:
        # 1 GB is written for both 1,000 and 1,024 MB.
        tolerance = 0.025 if self.dimension == "data" else 1e-6
        return math.isclose(one, other, rel_tol=tolerance, abs_tol=1e-9)


def find_quantities(text: str) -> list[Quantity]:
    """Each amount, limit, range or period in `text`. Numbers that name something are left out."""
    return [_quantity(match) for match in _QUANTITY.finditer(text) if not _is_name(match)]


def in_units_of(reference: str, text: str) -> str:
    """`text` with each amount spelt as `reference` spells an equal one: "120 minutes" becomes "2 hours"."""
    spellings = [amount for match in _QUANTITY.finditer(reference) if (amount := _amount(match))]
    amounts = [amount for match in _QUANTITY.finditer(text) if (amount := _amount(match))]
    for amount in reversed(amounts):  # from the end, so that the earlier spans stay right
        equal = [other.text for other in spellings if _same_amount(amount, other)]
        if equal and amount.text not in equal:
            start, end = amount.span
            text = text[:start] + equal[0] + text[end:]
    return text


def _amount(match: re.Match[str]) -> Quantity | None:
    """A single number with its unit, less the words that bound it."""
    if not match["number"] or match["from"] or match["start"] or _is_name(match):
        return None
    whole = _quantity(match)
    value = whole.low if math.isfinite(whole.low) else whole.high
    start, end = match.span("amount")
    return Quantity(whole.dimension, value, value, match["amount"], (start, end))


def _same_amount(one: Quantity, other: Quantity) -> bool:
    return one.dimension == other.dimension and math.isclose(one.low, other.low, rel_tol=1e-6)


def _is_name(match: re.Match[str]) -> bool:
    is_bare_number = match[0] == match["number"]
    window_start = max(0, match.start() - _NAMING_REACH)
    return is_bare_number and bool(_NAMING.search(match.string, window_start, match.start()))


def _quantity(match: re.Match[str]) -> Quantity:
    number, unit = _number_and_unit(match)
    if unit in _UNITS:
        dimension, scale = _UNITS[unit]
    else:
        dimension = match["currency"] or ("clock" if ":" in number else "count")
        scale = 1

    def in_base_units(figure: str) -> float:
        value = _value(figure)
        if dimension == "clock" and unit:
            is_afternoon = unit.startswith("p")
            return value % 12 + (12 if is_afternoon else 0)
        is_fahrenheit = dimension == "temperature" and scale != 1
        return (value - 32) * scale if is_fahrenheit else value * scale

    low = in_base_units(match["from"] or match["start"] or number)
    high = in_base_units(number)
    if match["upper"] or match["less"]:
        low = -math.inf
    elif match["lower"] or match["more"]:
        high = math.inf
    return Quantity(dimension, low, high, match[0], match.span())


def _number_and_unit(match: re.Match[str]) -> tuple[str, str]:
    """As written, or as implied: "daily" is 1 day."""
    if match["number"]:
        return match["number"], (match["unit"] or "").lower()
    if match["period"]:
        return "1", _PERIODS.get(match["period"].lower(), "")
    unit = match["single"].lower()
    if match["half"]:
        return "0.5", unit
    return "0.25" if match["quarter"] else "1", unit


def _value(figure: str) -> float:
    """The value of "1,500", "twenty-four", "10^6" or "2 million". The time "10:30" is 10.5."""
    total = 0.0
    for part in re.split(r" |(?<=[a-z])-", figure.lower().replace(",", "")):
        if part in _MULTIPLES:
            total *= _MULTIPLES[part]
        elif part in _NUMBER_WORDS:
            total += _NUMBER_WORDS[part]
        elif "^" in part:
            base, exponent = part.split("^")
            total += float(base) ** int(exponent)
        else:
            whole, _, minutes = part.partition(":")
            total += float(whole) + float(minutes or 0) / 60
    return total
