"""Rendering the English Wikipedia's templates for numbers, money and dates.

Each function gives the text that a reader sees. As every rule in templates.py does, it raises `ValueError`
or `LookupError` for a use that it cannot render, and the sentence is then dropped.
"""

import re
from collections.abc import Callable

from kpipe.wikipedia.templates import Arguments, positional

NUMBER = re.compile(r"[-−+]?[\d,]*\.?\d+")
_MONTHS = "January February March April May June July August September October November December"
_ONES = "zero one two three four five six seven eight nine ten eleven twelve".split()
_ONES += "thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()


def grouped(number: str) -> str:
    """A number with commas and a true minus sign, or `ValueError` if it is no number.

    >>> grouped("-18250.5")
    '−18,250.5'
    """
    if not NUMBER.fullmatch(number):
        raise ValueError(number)
    whole, point, decimals = number.replace(",", "").partition(".")
    return re.sub(r"\d+", lambda digits: f"{int(digits[0]):,}", whole).replace("-", "−") + point + decimals


def spelled(number: int) -> str:
    """A whole number below a million in words, or `LookupError` for any other.

    >>> spelled(2041)
    'two thousand forty-one'
    """
    if not 0 <= number < 1_000_000:
        raise LookupError(number)
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            count, rest = divmod(number, size)
            return f"{spelled(count)} {name} {spelled(rest)}" if rest else f"{spelled(count)} {name}"
    if number < 20:
        return _ONES[number]
    tens, ones = divmod(number, 10)
    return f"{_TENS[tens - 2]}-{_ONES[ones]}" if ones else _TENS[tens - 2]


def value(arguments: Arguments) -> str:
    """`{{val|1.5|0.2|e=3|u=kg}}` as `1.5±0.2×10^3 kg`."""
    number, *error = positional(arguments)
    if len(error) > 1:
        raise ValueError("an asymmetric error")
    text = number + "".join(part if part.startswith("(") else f"±{part}" for part in error)
    text += f"×10^{arguments['e']}" if "e" in arguments else ""
    unit = "/".join(arguments[key] for key in ("u", "ul", "up", "upl") if key in arguments)
    text += unit if unit in ("", "%", "°") else f" {unit}"
    return arguments.get("p", "") + text + arguments.get("s", "")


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
        return symbol + (grouped(amount) if NUMBER.fullmatch(amount) else amount)

    return render


def date(arguments: Arguments, *, month_first: bool | None = None) -> str:
    """`{{birth date|1901|2|3}}` as `February 3, 1901`. The day comes first if there is a `df` argument."""
    if month_first is None:
        month_first = arguments.get("df", "").lower() in ("", "n", "no")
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
