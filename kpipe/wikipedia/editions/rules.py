"""Rules that several wikis use, and the templates that they have copied from each other."""

import re
from collections.abc import Callable

from kpipe.wikipedia.templates import ASIDE, Arguments, Rule, positional

_PLAIN_NUMBER = re.compile(r"(?<![\d.,])(\d+)(?:[.,](\d+))?(?![.,]?\d)")


def first_of(*names: str) -> Callable[[Arguments], str]:
    """The rule that shows the first of these arguments that is given."""

    def render(arguments: Arguments) -> str:
        given = [arguments[name] for name in names if arguments.get(name)]
        return given[0]

    return render


def text_if_any(arguments: Arguments) -> str:
    """The rule for a maintenance tag, which may be wrapped around the words that it doubts."""
    return arguments.get("1", "")


def joined(arguments: Arguments) -> str:
    """The rule that shows all unnamed arguments, with nothing between them."""
    return "".join(positional(arguments))


def in_capitals(arguments: Arguments) -> str:
    """The rule for small capitals that are entered in lower case, as Roman numerals are."""
    return arguments["1"].upper()


def before(prefix: str) -> Rule:
    """The rule that shows `prefix`, and then any unnamed arguments."""
    return lambda arguments: (prefix + "–".join(positional(arguments))).strip()


def quotation(*names: str) -> Rule:
    """The rule that sets the first given of these arguments as a paragraph of its own."""
    text = first_of(*names)
    return lambda arguments: f"\n\n{text(arguments)}\n\n"


def fraction(arguments: Arguments) -> str:
    """`{{frac|2|1|4}}` as `2 1⁄4`, and `{{frac|4}}` as `1⁄4`."""
    parts = positional(arguments)
    *whole, above, below = ["1", *parts] if len(parts) == 1 else parts
    return " ".join([*whole, f"{above}⁄{below}"])


def amount(thousands: str, decimal_mark: str) -> Callable[[Arguments], str]:
    """The rule for a number in a wiki's own notation, followed by any units and their exponents.

    >>> amount(" ", ",")({"1": "-18250.5", "2": "km", "3": "2"})
    '−18 250,5 km2'
    """

    def written(number: re.Match[str]) -> str:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", thousands, number[1])
        return whole + (decimal_mark + number[2] if number[2] else "")

    def render(arguments: Arguments) -> str:
        number, *units = positional(arguments)
        if "\x01" in number:
            raise ValueError("a number that could not be rendered")
        text = re.sub("^-", "−", _PLAIN_NUMBER.sub(written, number))
        text += f"×10^{arguments['e']}" if arguments.get("e") else ""
        for unit in filter(None, units):
            text += unit.replace("-", "−") if re.fullmatch(r"-?\d", unit) else f" {unit}"
        return text

    return render


def date(months: str, between: str = " ", first_day: str = "1") -> Rule:
    """The rule for a day, a month and a year, as three arguments or one, of which any may be missing.

    Args:
        months: Their names, with spaces between.
        between: What stands between the parts.
        first_day: How the first of a month is written.
    """
    names = {str(number): name for number, name in enumerate(months.split(), 1)}

    def render(arguments: Arguments) -> str:
        parts = positional(arguments)[:3]
        if re.fullmatch(r"\d{4}-\d\d-\d\d", parts[0]):
            parts = parts[0].split("-")[::-1]
        elif re.fullmatch(r"\d\d?([ /-])\w+\1\d{3,4}", parts[0]):
            parts = re.split("[ /-]", parts[0])
        day, month, year = [*parts, "", ""][:3]
        day, month = day.lstrip("0"), names.get(month.lstrip("0"), month)
        if not (day or month or year):
            raise ValueError("today's date")
        return between.join(filter(None, (first_day if day == "1" else day, month, year)))

    return render


# Names are in lower case and separated by "|"; a trailing "*" matches any ending.
COMMON: dict[str, Rule] = {
    "sfn*|efn*|refn|r|rp|harv|#tag|anchor|clear*|-|shy|wbr|zwj|toc*|defaultsort|displaytitle": "",
    "infobox*|reflist|main|see also|flagicon": "",
    "ipa*|audio*|coord*|lang-*|langx": ASIDE,
    "nbsp|nbs|thinsp": " ",
    "ndash": "–",
    "mdash": "—",
    "·": " · ",
    "'": "&#39;",
    "=": "=",
    "nowrap|nobr|small|smaller|big|unicode|polytonic|abbr|mvar|var|math|code|smallcaps": "{1}",
    "color": "{2}",
    "sup": "<sup>{1}</sup>",
    "sub": "<sub>{1}</sub>",
    "lang|transl": first_of("text", "3", "2"),
    "nihongo": first_of("1", "3"),
    "quote|quotation|cquote": quotation("text", "1"),
    "frac": fraction,
    "isbn": "ISBN {1}",
}
