"""The Italian Wikipedia."""

import re

from kpipe.wikipedia.editions import rules
from kpipe.wikipedia.templates import ASIDE, Arguments, Rule, Templates
from kpipe.wikipedia.wiki import INITIAL, Wiki

_MONTHS = "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre"
_number = rules.amount(" ", ",")


def _biography(arguments: Arguments) -> str:
    """`{{Bio}}`, which writes the first sentence of every article on a person."""

    def joined(between: str, *names: str) -> str:
        return between.join(filter(None, map(arguments.get, names)))

    def event(name: str) -> str:
        when = joined(" ", f"GiornoMese{name}", f"Anno{name}")
        return ", ".join(filter(None, [arguments.get(f"Luogo{name}"), when]))

    life = " – ".join(filter(None, [event("Nascita"), event("Morte")]))
    aside = "; ".join(filter(None, [arguments.get("PreData"), life]))
    name, other_names = joined(" ", "Titolo", "Nome", "Cognome"), arguments.get("PostCognomeVirgola")
    subject = " ".join(
        filter(None, [f"{name}, {other_names}" if other_names else name, arguments.get("PostCognome")])
    )
    predicate = arguments.get("FineIncipit") or _occupation(arguments) + "."
    comma = "," if other_names or predicate[0] == "," else ""
    return f"\n\n{subject} ({aside}){comma} {predicate.lstrip(', ')}"


def _occupation(arguments: Arguments) -> str:
    """As in `è stata una chimica e pittrice svedese`."""
    *others, last = [
        arguments[name] for name in ("Attività", "Attività2", "Attività3") if arguments.get(name)
    ]
    work = f"{', '.join(others)} e {last}" if others else last
    if arguments.get("Sesso") == "F":
        verb, article = "è stata", "un&#39;" if work[0] in "aeiou" else "una "
    else:
        verb, article = "è stato", "uno " if re.match("s[^aeiou]|[xz]|ps|gn", work) else "un "
    verb = verb if arguments.get("AnnoMorte") else "è"
    parts = [verb, article + work, arguments.get("AttivitàAltre"), arguments["Nazionalità"]]
    text = " ".join(filter(None, [*parts, arguments.get("PostNazionalità")]))
    return text.replace(" ,", ",")


def _measure(arguments: Arguments) -> str:
    """`{{M|5|u=km}}`, and the older `{{M|5|k|m}}`."""
    unit = arguments.get("u") or arguments.get("ul") or arguments.get("2", "") + arguments.get("3", "")
    return _number({"1": arguments.get("1", ""), "2": unit, "e": arguments.get("e", "")}).strip()


_TABLE: dict[str, Rule] = rules.COMMON | {
    "bandiera|vedi anche|nota disambigua*|ancora|nd": "",
    "citazione necessaria|senza fonte|cn|sf|chiarire": rules.text_if_any,
    "link audio|russo|arabo|cinese": ASIDE,
    "bio": _biography,
    "citazione|quote|q": rules.quotation("1"),
    "ta|tutto attaccato|maiuscoletto|sc": "{1}",
    "formatnum": _number,
    "m|val": _measure,
    "exp": "{1}×10^{2}",
    "apici": "<sup>{1}</sup>",
    "frazione": rules.fraction,
    "m s.l.m.|mslm": lambda arguments: f"{arguments.get('1', '')} m s.l.m.".strip(),
    "data": rules.date(_MONTHS, first_day="1º"),
    "tex": "TeX",
    "latex": "LaTeX",
}

ITALIAN = Wiki(
    name="Italian",
    language_codes=("it",),
    common_words=("il", "la", "di", "che", "del", "della", "un", "una", "per"),
    redirect_words=("#REDIRECT", "#RINVIA"),
    hidden_namespaces=("Immagine", "Categoria"),
    end_headings=(
        r"(?:note|fonti|riferimenti|bibliografia|voci correlate|altri progetti|collegamenti esterni"
        r"|pubblicazioni)(?:(?:,| e) .*)?"
    ),
    topic_headings="fonti.*|pubblicazioni",
    abbreviations=tuple("S SS St sig dott prof mons avv ing ca cfr es art vol pag".split()),
    closing_abbreviations=INITIAL + "|sec|Jr|Inc",
    sentence_openers=tuple(
        """A Al Alla Anche Come Con Da Dal Dopo Durante È Egli Essa Esso Fu Gli I Il In Inoltre L La Le Lo Ma
        Negli Nei Nel Nell Nella Non Per Questa Questi Questo Secondo Si Tra Tuttavia Un Una""".split()
    ),
    raised_endings=("o", "a"),
    pronunciation_word="pronuncia",
    templates=Templates(_TABLE, silent_endings=(), data=_MONTHS),
    fixture="""{{Bio
|Nome = Anna |Cognome = Mola |Sesso = F |LuogoNascita = Pisa |AnnoNascita = 1901 |AnnoMorte = 1980
|Attività = architetta |Attività2 = pittrice |Nazionalità = italiana
}}
[[Immagine:Mulino.jpg|miniatura|Il mulino]]
Disegnò l'''Isola'' a S. Marco, {{cn|alta {{M|41.5|u=m}}}}.
== Voci correlate ==
Qui si trova un rimando.""",
)
