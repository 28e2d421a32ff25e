"""Rendering the English Wikipedia's templates for numbers, measures, money and dates.

Each function gives the text that a reader sees. As every rule in templates.py does, it raises `ValueError`
or `LookupError` for a use that it cannot render, and the sentence is then dropped.
"""

import re
from collections.abc import Callable

from kpipe.wikipedia.templates import Arguments, positional

_NUMBER = re.compile(r"[-−+]?[\d,]*\.?\d+")
_MONTHS = "January February March April May June July August September October November December"
_RANGES = {"-": "–", "–": "–", "to(-)": " to ", "and(-)": " and ", "+/-": " ± ", "x": " by "} | {
    word: f" {word} " for word in ("to", "and", "or", "by", "±", "×")
}
_MULTIPLES = {"e3": "thousand", "e6": "million", "e9": "billion"}
# A unit's codes: its symbol, its name, and its plural where adding "s" is wrong.
_UNIT_TABLE = {
    "m": "m|metre",
    "km": "km|kilometre",
    "cm": "cm|centimetre",
    "mm": "mm|millimetre",
    "um μm": "μm|micrometre",
    "nm": "nm|nanometre",
    "mi mile miles": "mi|mile",
    "nmi": "nmi|nautical mile",
    "yd": "yd|yard",
    "ft foot feet": "ft|foot|feet",
    "in inch": "in|inch|inches",
    "AU au": "AU|astronomical unit",
    "ly": "ly|light-year",
    "m2 sqm": "m2|square metre",
    "km2 sqkm": "km2|square kilometre",
    "cm2": "cm2|square centimetre",
    "sqmi mi2": "sq mi|square mile",
    "sqft ft2": "sq ft|square foot|square feet",
    "sqin": "sq in|square inch|square inches",
    "ha hectare": "ha|hectare",
    "acre acres": "|acre",
    "m3": "m3|cubic metre",
    "km3": "km3|cubic kilometre",
    "cc cm3": "cc|cubic centimetre",
    "cuft ft3": "cu ft|cubic foot|cubic feet",
    "cuin": "cu in|cubic inch|cubic inches",
    "cuyd": "cu yd|cubic yard",
    "cumi": "cu mi|cubic mile",
    "L l": "L|litre",
    "ml mL": "ml|millilitre",
    "USgal usgal": "US gal|US gallon",
    "impgal": "imp gal|imperial gallon",
    "oilbbl": "bbl|barrel",
    "kg": "kg|kilogram",
    "g": "g|gram",
    "mg": "mg|milligram",
    "t tonne MT": "t|tonne",
    "lb lbs": "lb|pound",
    "oz": "oz|ounce",
    "LT": "|long ton",
    "ST": "|short ton",
    "km/h kph": "km/h|kilometre per hour|kilometres per hour",
    "mph": "mph|mile per hour|miles per hour",
    "m/s": "m/s|metre per second|metres per second",
    "km/s": "km/s|kilometre per second|kilometres per second",
    "ft/s": "ft/s|foot per second|feet per second",
    "m3/s": "m3/s|cubic metre per second|cubic metres per second",
    "cuft/s": "cu ft/s|cubic foot per second|cubic feet per second",
    "kn knot knots": "kn|knot",
    "kW": "kW|kilowatt",
    "MW": "MW|megawatt",
    "hp": "hp|horsepower|horsepower",
    "shp": "shp|shaft horsepower|shaft horsepower",
    "ihp": "ihp|indicated horsepower|indicated horsepower",
    "bhp": "bhp|brake horsepower|brake horsepower",
    "kN": "kN|kilonewton",
    "lbf": "lbf|pound-force|pounds-force",
    "kPa": "kPa|kilopascal",
    "hPa": "hPa|hectopascal",
    "MPa": "MPa|megapascal",
    "psi": "psi|pound per square inch|pounds per square inch",
    "PD/sqmi": "/sq mi|inhabitant per square mile|inhabitants per square mile",
    "PD/km2 PD/sqkm": "/km2|inhabitant per square kilometre|inhabitants per square kilometre",
    "C °C C-change": "°C|",
    "F °F F-change": "°F|",
    "K": "K|",
}
_UNITS = {code: f"{row}|".split("|") for codes, row in _UNIT_TABLE.items() for code in codes.split()}

TABLES = [_MONTHS, _RANGES, _MULTIPLES, _UNIT_TABLE]  # for the cleaner's fingerprint


def grouped(number: str) -> str:
    """A number with commas and a true minus sign, or `ValueError` if it is no number.

    >>> grouped("-18250.5")
    '−18,250.5'
    """
    if not _NUMBER.fullmatch(number):
        raise ValueError(number)
    whole, point, decimals = number.replace(",", "").partition(".")
    return re.sub(r"\d+", lambda digits: f"{int(digits[0]):,}", whole).replace("-", "−") + point + decimals


def measure(arguments: Arguments) -> str:
    """The rule for `{{convert|41|m|ft}}`. The conversion, an aside in brackets, is left out.

    >>> measure({"1": "41", "2": "m", "3": "ft"})
    '41 metres'
    """
    display = arguments.get("disp", "b")
    if display not in ("b", "sqbr", "br") or "order" in arguments or "spell" in arguments:
        raise ValueError("the converted value is part of the sentence")
    values = [value for value in positional(arguments) if value]
    amount = "–".join(map(grouped, re.split(r"(?<=\d)[-–]", values.pop(0))))
    while values[0] in _RANGES:
        amount += _RANGES[values.pop(0)] + grouped(values.pop(0))
    text = _with_unit(amount, values[0], arguments)
    if len(values) > 2 and _NUMBER.fullmatch(values[1]) and values[2] in ("in", "oz", "lb"):
        text += f" {_with_unit(values[1], values[2], arguments)}"
    return text + (f" {values[-1].lstrip('-')}" if arguments.get("adj") == "mid" else "")


def _with_unit(amount: str, code: str, arguments: Arguments) -> str:
    if code[:2] in _MULTIPLES:
        amount, code = f"{amount} {_MULTIPLES[code[:2]]}", code[2:]
    symbol, name, plural = _UNITS[code][:3]
    if not name or (symbol and arguments.get("abbr") in ("on", "in")):
        return f"{amount} {symbol}".replace(" /", "/")
    if arguments.get("adj", arguments.get("sing")) in ("on", "mid"):
        text = f"{amount} {name}".replace(" ", "-")
    elif amount == "1":
        text = f"{amount} {name}"
    else:
        text = f"{amount} {plural or name + 's'}"
    american = arguments.get("sp") == "us"
    return text.replace("metre", "meter").replace("litre", "liter") if american else text


def value(arguments: Arguments) -> str:
    """`{{val|1.5|0.2|e=3|u=kg}}` as `1.5±0.2×10^3 kg`."""
    number, *error = positional(arguments)
    if len(error) > 1:
        raise ValueError("an asymmetric error")
    text = number + "".join(part if part.startswith("(") else f"±{part}" for part in error)
    text += f"×10^{arguments['e']}" if "e" in arguments else ""
    unit = "/".join(arguments[key] for key in ("u", "ul", "up", "upl") if key in arguments)
    return f"{text} {unit}".strip()


def fraction(arguments: Arguments) -> str:
    """`{{frac|2|1|4}}` as `2 1⁄4`, and `{{frac|4}}` as `1⁄4`."""
    parts = positional(arguments)
    *whole, above, below = ["1", *parts] if len(parts) == 1 else parts
    return " ".join([*whole, f"{above}⁄{below}"])


def ordinal(arguments: Arguments) -> str:
    """`{{ordinal|22}}` as `22nd`."""
    number = int(arguments["1"])
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def money(symbol: str) -> Callable[[Arguments], str]:
    """The rule for a currency: with the symbol `£`, `{{GBP|1500}}` reads `£1,500`."""

    def render(arguments: Arguments) -> str:
        amount = arguments.get("1", "")
        return symbol + (grouped(amount) if _NUMBER.fullmatch(amount) else amount)

    return render


def date(arguments: Arguments, *, month_first: bool | None = None) -> str:
    """`{{birth date|1901|2|3}}` as `February 3, 1901`. The day comes first if there is a `df` argument."""
    if month_first is None:
        month_first = "df" not in arguments
    year, month, day = arguments["1"], arguments.get("2", ""), arguments.get("3", "").lstrip("0")
    month = _MONTHS.split()[int(month) - 1] if month.isdecimal() else month
    if day and month_first:
        return f"{month} {day}, {year}"
    return " ".join(part for part in (day, month, year) if part)


def as_of(arguments: Arguments) -> str:
    """`{{as of|2019|3}}` as `As of March 2019`."""
    if "alt" in arguments:
        return arguments["alt"]
    lead = "Since" if "since" in arguments else "As of"
    if "bare" in arguments:
        lead = ""
    when = date(arguments, month_first=arguments.get("df", "").lower() == "us")
    parts = [lead.lower() if arguments.get("lc") else lead, arguments.get("pre", ""), when]
    return " ".join(filter(None, parts)) + arguments.get("post", "")
