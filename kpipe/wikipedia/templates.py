"""Rules for how templates read in prose, in any language.

A rule is a format string over the template's arguments, such as `"ISBN {1}"`, or a function of them.
It raises LookupError or ValueError for a use that it cannot render; the sentence is then dropped.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import count, takewhile

Arguments = dict[str, str]  # unnamed ones are under "1", "2" and so on
Rule = str | Callable[[Arguments], str]

ASIDE = "\x03"  # stands for a pronunciation or coordinates, until its brackets are tidied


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
