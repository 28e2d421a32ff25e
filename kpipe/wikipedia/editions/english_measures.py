"""Rendering the English Wikipedia's template `convert`.

A conversion in brackets is an aside, and is left out. Where the template makes it part of the sentence, it
is computed and rounded as there. A use that cannot be rendered raises `ValueError` or `LookupError`.
"""

import math
import re
from typing import NamedTuple

from kpipe.wikipedia.editions.english_quantities import NUMBER, grouped, spelled
from kpipe.wikipedia.editions.english_units import Unit, find_unit
from kpipe.wikipedia.templates import Arguments, positional

_RANGES = {"-": "–", "–": "–", "to(-)": " to ", "and(-)": " and ", "+/-": " ± ", "x": " by ", ",": ", "} | {
    word: f" {word} " for word in ("to", "and", "or", "by", "±", "×")
}
_FRACTION = re.compile(r"(?:(\d+)\+)?(\d+)//?(\d+)")
_IN_BRACKETS = ("", "b", "sqbr", "br", "br()", "x")
_BETWEEN = {"or": " or ", "comma": ", ", "slash": " / ", "s": " / "}
_MAX_DIGITS = 20


class _Measure(NamedTuple):
    """One amount or a range, as entered. `links` are the words between the `amounts`."""

    amounts: list[str]
    links: list[str]
    unit: Unit


def measure(arguments: Arguments) -> str:
    """The rule for `{{convert|41|m|ft}}`.

    >>> measure({"1": "41", "2": "m", "3": "ft"})
    '41 metres'
    >>> measure({"1": "16", "2": "km", "3": "mi", "order": "flip"})
    '9.9 miles (16 km)'
    """
    values = [value for value in positional(arguments) if value]
    suffix = f" {values.pop().lstrip('-')}" if arguments.get("adj") == "mid" else ""
    display = arguments.get("disp", "")
    entered = [_take_measure(values)]
    while len(values) > 1 and _is_amount(values[0]) and display != "x":  # as in 5 feet 9 inches
        entered.append(_take_measure(values))
    is_short = arguments.get("abbr") in ("on", "in")
    if display in _IN_BRACKETS and not arguments.get("order"):
        return _written(entered, arguments, is_short) + suffix

    converted = [_converted(entered, values, arguments)]
    if display in ("out", "output only"):
        return _written(converted, arguments, arguments.get("abbr") != "off")
    if display in ("number", "output number only"):
        return _joined(converted[0], is_spelled=False)
    is_flipped = display == "flip" or arguments.get("order") in ("flip", "out")
    first, second = (converted, entered) if is_flipped else (entered, converted)
    text = _written(first, arguments, is_short) + suffix
    if display == "flip" or display in _IN_BRACKETS:
        return f"{text} ({_written(second, {}, is_short=True)})"
    return text + _BETWEEN[display] + _written(second, arguments, arguments.get("abbr") in ("on", "out"))


def short_measure(arguments: Arguments) -> str:
    """The rule for `{{cvt|41|m|ft}}`, which gives the unit as a symbol."""
    return measure({"abbr": "on", **arguments})


def symbol_measure(arguments: Arguments) -> str:
    """The rule for another wiki's copy of `convert`. It renders only what needs no English word."""
    amount, code, *rest = positional(arguments)
    unit = find_unit(code)
    has_second_unit = len(rest) > 1 and _is_amount(rest[0])
    if not unit.symbol or unit.multiple or has_second_unit or arguments.keys() & {"disp", "order"}:
        raise ValueError("more than one amount and its symbol")
    return _with_unit(grouped(amount), unit, is_short=True, is_adjective=False)


def _is_amount(value: str) -> bool:
    return bool(NUMBER.fullmatch(value) or _FRACTION.fullmatch(value))


def _take_measure(values: list[str]) -> _Measure:
    """Remove a measure's amounts and unit from the front of `values`."""
    amounts = re.split(r"(?<=\d)[-–]", values.pop(0))
    links = ["–"] * (len(amounts) - 1)
    while values[0] in _RANGES:
        links.append(_RANGES[values.pop(0)])
        amounts.append(values.pop(0))
    return _Measure(amounts, links, find_unit(values.pop(0)))


def _written(measures: list[_Measure], arguments: Arguments, is_short: bool) -> str:
    spelling = arguments.get("spell", "")
    is_adjective = arguments.get("adj", arguments.get("sing")) in ("on", "mid")
    text = " ".join(
        _with_unit(_joined(each, bool(spelling)), each.unit, is_short, is_adjective) for each in measures
    )
    if arguments.get("sp") == "us":
        text = text.replace("metre", "meter").replace("litre", "liter")
    return text[0].upper() + text[1:] if spelling[:1].isupper() else text


def _joined(measured: _Measure, is_spelled: bool) -> str:
    """The amounts, with the words between them."""
    text = ""
    for link, amount in zip(["", *measured.links], measured.amounts, strict=True):
        if fraction := _FRACTION.fullmatch(amount):
            text += link + f"{fraction[1] or ''} {fraction[2]}⁄{fraction[3]}".strip()
        else:
            text += link + (spelled(int(amount.replace(",", ""))) if is_spelled else grouped(amount))
    return text


def _with_unit(amount: str, unit: Unit, is_short: bool, is_adjective: bool) -> str:
    amount = f"{amount} {unit.multiple}".strip()
    if not unit.name or (unit.symbol and is_short):
        return f"{amount} {unit.symbol}".replace(" /", "/")
    if is_adjective:
        return f"{amount} {unit.name}".replace(" ", "-")
    return f"{amount} {unit.name if amount in ('1', 'one') else unit.plural}"


def _converted(entered: list[_Measure], values: list[str], arguments: Arguments) -> _Measure:
    """The measure in another unit. `values` may name that unit, and then a number of decimals."""
    ((amounts, links, unit),) = entered
    named = [value.split()[0] for value in values if not NUMBER.fullmatch(value)]
    decimals = [int(value) for value in values if NUMBER.fullmatch(value)]
    output = find_unit(named[0] if named else unit.default_output)
    if output.kind != unit.kind or "round" in arguments or max(map(len, amounts)) > _MAX_DIGITS:
        raise ValueError("a conversion that is not computed")
    numbers = [grouped(amount).replace(",", "").replace("−", "-") for amount in amounts]
    results = [(float(number) * unit.size + unit.zero - output.zero) / output.size for number in numbers]
    if decimals:
        places = decimals[0]
    elif "sigfig" in arguments:
        places = int(arguments["sigfig"]) - 1 - _magnitude(results[0])
    else:
        places = max(_default_places(number, unit, output) for number in numbers)
    if abs(places) > _MAX_DIGITS:
        raise ValueError(places)
    return _Measure([f"{round(result, places):.{max(places, 0)}f}" for result in results], links, output)


def _default_places(number: str, unit: Unit, output: Unit) -> int:
    """As precise as the number that was entered, and two significant figures at least."""
    whole, point, decimals = number.partition(".")
    places = len(decimals) if point else len(whole.rstrip("0")) - len(whole)
    if unit.kind == "temperature":  # three figures at least, in kelvins
        return max(places, 2 - _magnitude(float(number) * unit.size + unit.zero))
    ratio = output.size / unit.size
    if output.symbol == "ft" and not point:  # whole metres give whole feet
        ratio = 1 / unit.size
    least = 1 - _magnitude(float(number) * unit.size / output.size)
    return max(math.floor(places + math.log10(2 * ratio)), least)


def _magnitude(number: float) -> int:
    return math.floor(math.log10(abs(number))) if number else 0
