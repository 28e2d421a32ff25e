"""A hash that changes when the cleaner does, so that sentences from an older one are not reused."""

from dataclasses import fields
from importlib.metadata import version

from kpipe.corpus.drops import Drops
from kpipe.system.hashing import hash_json
from kpipe.wikipedia import cleaning, dump, markup, templates
from kpipe.wikipedia.wiki import Wiki, all_wikis

_LIBRARIES = ("sentencex", "mwparserfromhell")
# A rule that is a function is known by what it makes of these.
_TRIAL_ARGUMENTS: tuple[templates.Arguments, ...] = (
    {"1": "Otter"},
    {"1": "1500"},
    {"1": "1500", "2": "m"},
    {"1": "1901", "2": "2", "3": "3"},
    {"1": "Otter", "2": "Swan", "3": "5"},
)


def cleaner_fingerprint() -> str:
    """A hash of the cleaner's tables and limits, its libraries' versions, and its output on fixtures."""
    limits = {
        name: value
        for module in (cleaning, dump, markup, templates)
        for name, value in vars(module).items()
        if name.startswith(("MIN_", "MAX_"))
    }
    libraries = {name: version(name) for name in _LIBRARIES}
    return hash_json([limits, libraries, [_describe(wiki) for wiki in all_wikis()]])[:20]


def _describe(wiki: Wiki) -> dict[str, object]:
    description = {field.name: getattr(wiki, field.name) for field in fields(wiki)}
    rules = {name: _describe_rule(rule) for name, rule in wiki.templates.rules.items()}
    description["templates"] = [rules, wiki.templates.silent_endings, wiki.templates.data]
    drops = Drops()
    description["sentences"] = cleaning.clean_page(wiki.fixture, drops, wiki.language_codes[0])
    description["drops"] = sorted(drops.items())
    return description


def _describe_rule(rule: templates.Rule) -> object:
    if isinstance(rule, str):
        return rule
    results: list[str | None] = []
    for arguments in _TRIAL_ARGUMENTS:
        try:
            results.append(rule(arguments))
        except (LookupError, ValueError):
            results.append(None)
    return results
