"""The French Wikipedia."""

import re

from kpipe.wikipedia.editions import rules
from kpipe.wikipedia.templates import (
    ASIDE,
    FOREIGN_END,
    FOREIGN_START,
    Arguments,
    Rule,
    Templates,
    positional,
)
from kpipe.wikipedia.wiki import Wiki

_MONTHS = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
_UNITS = ["", *"I II III IV V VI VII VIII IX".split()]
_NUMERALS = ["X" * (number // 10) + _UNITS[number % 10] for number in range(1, 31)]
_RULERS = "Louis Charles Henri François Philippe Napoléon Jean Pie Léon Benoît Édouard George Guillaume"
_BC = " av. J.-C."
_number = rules.amount(" ", ",")


def _ordinal(numeral: str) -> str:
    return numeral + ("er" if numeral in ("I", "1") else "e")


_CENTURIES = [f"{_ordinal(numeral)} siècle{era}" for numeral in _NUMERALS for era in ("", _BC)]


def _centuries(noun: str, era: str = "") -> Rule:
    """`{{s|XII}}`, `{{s2|XVI|e|XVII|e}}` and `{{sp|XII|au|XV}}`, with or without the ordinals' endings."""

    def render(arguments: Arguments) -> str:
        parts = [part for part in positional(arguments) if part not in ("", "e", "er")]
        first, *others = (_ordinal(part) if re.fullmatch(r"[IVX]+|\d+", part) else part for part in parts)
        is_plural = others[-1:] == ["s"]
        others = [part for part in others if part != "s"]
        between = ["et"] if len(others) == 1 else []
        return " ".join([first, *between, *others, "siècles" if is_plural else noun]).strip() + era

    return render


def _ordinal_before(ordinal: str) -> Rule:
    """`{{2e|régiment}}`. The argument `s` stands for `siècle`."""

    def render(arguments: Arguments) -> str:
        noun = arguments.get("1", "")
        return f"{ordinal} {'siècle' if noun == 's' else noun}".strip()

    return render


def _measure(arguments: Arguments) -> str:
    """A range has its end in an argument named for the word between: `{{unité|2|à=3|km}}`."""
    ends = "".join(f" {word} {arguments[word]}" for word in ("à", "et", "ou", "±") if word in arguments)
    return _number(arguments | {"1": arguments["1"] + ends})


def _followed_by(unit: str) -> Rule:
    return lambda arguments: _number({"1": arguments.get("1", ""), "2": unit}).strip()


def _time(arguments: Arguments) -> str:
    hours, *rest = positional(arguments)
    if not hours or any(rest[1:]):
        raise ValueError("a duration")
    return " ".join([hours, "h", *rest]).strip()


def _greek(arguments: Arguments) -> str:
    shown = " / ".join(filter(None, positional(arguments)[:2]))
    meaning = f", « {arguments['3']} »" if arguments.get("3") else ""
    return FOREIGN_START + shown + meaning + FOREIGN_END


def _ruler(arguments: Arguments) -> str:
    """The name up to its number: `{{souverain2|Henri IV (roi de France)}}` as `Henri IV`."""
    return arguments.get("2") or re.findall(r"^.*? (?:[IVX]+|Ier|Ire)\b", arguments["1"])[0]


_TABLE: dict[str, Rule] = rules.COMMON | {
    ",|note|ancre|article détaillé|article connexe|voir *|drapeau": "",
    "refnec|refsou|référence nécessaire|référence souhaitée|référence insuffisante|refins": rules.text_if_any,
    "réf. nécessaire|réf nécessaire|refconf|référence à confirmer|citation nécessaire": rules.text_if_any,
    "quand|qui|où|lequel|laquelle|lesquels|lesquelles|combien|comment|pourquoi|quoi": rules.text_if_any,
    "pas clair|évasif|non neutre|style|passage *|précision nécessaire|source *|douteux": rules.text_if_any,
    "prononciation*|api*|msapi|écouter|en langue|chinois": ASIDE,
    'citation|"|cita': "« {1} »",
    "citation étrangère": lambda arguments: f"« {rules.first_of('2', '1')(arguments)} »",
    "citation bloc": rules.quotation("1"),
    "incise": lambda arguments: f"— {arguments['1']}" + ("" if arguments.get("2") else " —"),
    "langue|lang": rules.first_of("texte", "3", "2"),
    "japonais": rules.first_of("1", "3"),
    "grec ancien": _greek,
    "lien": rules.first_of("texte", "fr", "1", "trad"),
    "page h|page h'": rules.first_of("2", "1"),
    "abréviation|abréviation discrète|abrd|petites capitales|pc|latin|anglais": "{1}",
    "nobr rom|nobr romains|lnobr|lnobr rom": "{1}",
    "sic": lambda arguments: f"{arguments.get('1', '')} [sic]".strip(),
    "souverain2|souverain-|monarque2|noble-": _ruler,
    "souverain|souverain3|noble": rules.first_of("2", "1"),
    "unité|unité/2|nombre|nb|nau": _measure,
    "formatnum": _number,
    "euro|euros": _followed_by("€"),
    "dollar|dollars": _followed_by("$"),
    "tmp|température": _followed_by("°C"),
    "%|pourcent": _followed_by("%"),
    "km2": "km2",
    "m2": "m2",
    "m3": "m3",
    "co2": "CO2",
    "fraction": rules.fraction,
    "exp": "<sup>{1}</sup>",
    "ind": "<sub>{1}</sub>",
    "date|date-|date de naissance|date de décès|date de mort|date sport": rules.date(
        _MONTHS, first_day="1er"
    ),
    "heure|heures": _time,
    "s|s-|siècle|sap|sp|sp-": _centuries("siècle"),
    "-s|-s-|-sp|-sp-": _centuries("siècle", _BC),
    "s2|s2-": _centuries("siècles"),
    "-s2|-s2-": _centuries("siècles", _BC),
    "mi|mi-|millénaire": _centuries("millénaire"),
    "-mi|-mi-|-millénaire": _centuries("millénaire", _BC),
    "s mini|s mini-": _centuries(""),
    "av jc|avjc|av. j.-c.": lambda arguments: (arguments.get("1", "") + _BC).strip(),
    "ap jc|apjc|apr. j.-c.": lambda arguments: f"{arguments.get('1', '')} apr. J.-C.".strip(),
    "n°|no|numéro": rules.before("n° "),
    "p.": rules.before("p. "),
    "m.": rules.before("M. "),
    **{word.lower(): word for word in "etc. c.-à-d. cf. Cie ° °C".split()},
    "1/2": "1⁄2",
    "début citation": "« ",
    "fin citation": " »",
    "début citation bloc|fin citation bloc": "\n\n",
    **{
        word.lower(): rules.before(f"{word} ")
        for word in "Mme Mlle Mgr Dr Pr Me 1er 1re Ier Ire 2d 2de".split()
    },
    **{ending: ending for ending in ("e", "er", "re")},
    **{f"{number}e".lower(): _ordinal_before(f"{number}e") for number in [*range(2, 151), *_NUMERALS[1:]]},
    **{century.lower(): century for century in _CENTURIES},
    **{numeral.lower(): numeral for numeral in _NUMERALS[1:]},
    **{
        f"{name} {numeral}".lower(): f"{name} {numeral}"
        for name in _RULERS.split()
        for numeral in ["Ier", *_NUMERALS[1:18]]
    },
}

FRENCH = Wiki(
    name="French",
    language_codes=("fr",),
    common_words=("le", "la", "les", "de", "des", "et", "est", "un", "une"),
    redirect_words=("#REDIRECT",),
    template_namespace="Modèle",
    hidden_namespaces=("Fichier", "Catégorie"),
    end_headings=(
        r"(?:notes?|références?|sources?|annexes?|voir aussi|bibliographie|articles? connexes?|publications"
        r"|liens? (?:ex|in)ternes?|pour approfondir|pour en savoir plus)(?:(?:,| et) .*)?"
    ),
    topic_headings="sources?|publications",
    abbreviations=tuple("M MM Mgr St Ste av apr ap env cf p vol éd coll art".split()),
    sentence_openers=tuple(
        """À Après Au Aux C Ce Celle Celui Cependant Ces Cet Cette D Dans Depuis Des Du Elle Elles En Il Ils L
        La Le Les Leur Lors Mais On Par Pour Puis Sa Selon Ses Si Son Sur Un Une""".split()
    ),
    raised_endings=("e", "er", "re", "es", "ers", "ème", "ère", "d", "de", "nd", "o", "me", "lle", "gr", "r"),
    has_space_before_semicolon=True,
    pronunciation_word="prononcé",
    templates=Templates(_TABLE, silent_endings=(), data=_MONTHS),
    fixture="""[[Fichier:Moulin.jpg|vignette|Le moulin]]
Le '''moulin''' ({{API|mulɛ̃}}) de l'''Isle'' date du {{-s|I}} et mesure {{unité|1200.5|m|2}}{{sfn|Ng}}{{,}}.
M. Dupont le dit {{citation|très vieux}} le {{date|1|2|1901}} ; il est le {{2e}} des {{s2-|XIX|XX}}.
== Liens externes ==
Ici se trouve un lien.""",
)
