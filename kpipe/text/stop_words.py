"""English words that never belong in a noun phrase, though a tagger may take them for part of one."""

_FUNCTION_WORDS = """
a about above across after again against all almost along already also although always am among an
and another any anybody anyone anything are around as at be because been before behind being below
beside besides between beyond both but by can cannot could despite did do does doing down during
each either else enough even ever every everybody everyone everything except few fewer for from
further had has have having he hence her here hers herself him himself his how however i if in
inside instead into is it its itself just least less many may me might more moreover most much must
my myself near neither never no nobody none nor not nothing now of off often on once one ones only
onto or other others otherwise our ours ourselves out over own per perhaps quite rather same several
shall she should since so some somebody someone something sometimes still such than that the their
theirs them themselves then there thereby therefore these they this those though through throughout
thus to too toward towards under unless until up upon us very via was we were what whatever when
where whereas whether which while who whom whose why will with within without would yet you your
yours yourself 's ’s can't couldn't didn't doesn't don't isn't wasn't won't it's e.g. i.e. et al etc
"""
# Words that point into a text or at its author's view, and say nothing of its topic.
_POINTERS = """
certain corresponding different existing following former given last latter next particular
possible presented previous proposed recent resulting respective so-called various mr mr. mrs mrs.
ms. dr. fig figs eq eqs
"""
STOP_WORDS = frozenset((_FUNCTION_WORDS + _POINTERS).split())


def is_stop_word(form: str) -> bool:
    """Acronyms such as "US", "IT" and "WHO" are not stop words."""
    return form.lower() in STOP_WORDS and not (len(form) > 1 and form.isupper())
