"""Rules for how templates read in prose, in any language.

A rule is a format string over the template's arguments, such as `"ISBN {1}"`, or a function of them.
It raises LookupError or ValueError for a use that it cannot render; the sentence is then dropped.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import count, takewhile

import mwparserfromhell

MAX_MARKS_IN_TEMPLATE = 100  # opening brackets of links, tags and templates

# Anything in brackets but a link or a pair of tags around plain text, with no bar or equals sign.
_MAY_HIDE_A_SEPARATOR = re.compile(r"\{|\[[^\]|=]*+[|=]|<(?!/|(\w+)>[^<|=]*+</\1>)")

Arguments = dict[str, str]  # unnamed ones are under "1", "2" and so on
Rule = str | Callable[[Arguments], str]

ASIDE = "\x03"  # stands for a pronunciation or coordinates, until its brackets are tidied
# Around a name in another language: in brackets it is left out, and elsewhere it is part of the sentence.
FOREIGN_START, FOREIGN_END = "\x04", "\x05"


class Templates:
    """A wiki's templates, each with its rule.

    Args:
        table: Rules by the templates' names, which are in lower case and separated by `|`. A name that
            ends in `*` stands for all that start so.
        silent_endings: A template that is not in the table shows nothing if its name has such an ending.
        data: The tables that the rules look things up in, as JSON values. If they change, stored
            sentences are cleaned again.
    """

    def __init__(self, table: Mapping[str, Rule], silent_endings: tuple[str, ...], data: object) -> None:
        self.rules = {name: rule for names, rule in table.items() for name in names.split("|")}
        self.silent_endings = silent_endings
        self.data = data
        self._prefixes = {name[:-1]: rule for name, rule in self.rules.items() if name.endswith("*")}
        self._remembered = lru_cache(maxsize=1 << 14)(self._look_up)

    def rule_for(self, name: str) -> Rule | None:
        """The rule for a template's name in lower case, or `None` if the template is unknown."""
        return self._remembered(name)

    def _look_up(self, name: str) -> Rule | None:
        if name in self.rules:
            return self.rules[name]
        if name.endswith(self.silent_endings):
            return ""
        return next((rule for prefix, rule in self._prefixes.items() if name.startswith(prefix)), None)


def needs_arguments(rule: Rule) -> bool:
    """Whether the rule is more than a fixed text."""
    return callable(rule) or "{" in rule


def apply(rule: Rule, arguments: Arguments) -> str:
    """The text that a template shows, given its `rule` and its `arguments`.

    Raises:
        LookupError, ValueError: The rule cannot render these arguments.

    Example:
        >>> apply("ISBN {1}", {"1": "0-00-000000-0"})
        'ISBN 0-00-000000-0'
    """
    if callable(rule):
        return rule(arguments)
    return re.sub(r"\{(\w+)\}", lambda field: arguments[field[1]], rule)


def positional(arguments: Arguments) -> list[str]:
    """The unnamed arguments, in order."""
    keys = takewhile(lambda key: key in arguments, map(str, count(1)))
    return [arguments[key] for key in keys]


def parse_arguments(inner: str) -> Arguments:
    """The arguments in what stands between a template's braces.

    Raises:
        ValueError: They cannot be parsed.
    """
    n_nested = inner.count("[") + inner.count("<") + inner.count("{")
    if n_nested > MAX_MARKS_IN_TEMPLATE:
        raise ValueError("so much markup could keep the parser backtracking")
    if n_nested == 0 or not _MAY_HIDE_A_SEPARATOR.search(inner):  # no parser is needed
        return _plain_arguments(inner)
    after_name = inner.partition("|")[2]
    template = mwparserfromhell.parse("{{t|" + after_name + "}}", skip_style_tags=True).nodes[0]
    if not isinstance(template, mwparserfromhell.nodes.Template):
        raise ValueError(inner)
    return {str(param.name).strip(): str(param.value).strip() for param in template.params}


def _plain_arguments(inner: str) -> Arguments:
    arguments, positions = {}, count(1)
    for part in inner.split("|")[1:]:
        name, equals_sign, value = part.partition("=")
        if equals_sign:
            arguments[name.strip()] = value.strip()
        else:
            arguments[str(next(positions))] = part.strip()
    return arguments
