"""The Spanish Wikipedia."""

from kpipe.wikipedia.editions import rules
from kpipe.wikipedia.templates import ASIDE, Arguments, Rule, Templates
from kpipe.wikipedia.wiki import INITIAL, Wiki

_MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"


def _century(arguments: Arguments) -> str:
    """`{{siglo|V|a|s}}` as `siglo V a. C.`"""
    noun = {"": "", "s": "siglo ", "S": "Siglo ", "a": "s. ", "A": "S. "}[arguments.get("3", "")]
    era = {"": "", "a": " a. C.", "d": " d. C."}[arguments.get("2", "")]
    return noun + arguments["1"].upper() + era


_TABLE: dict[str, Rule] = rules.COMMON | {
    "harvnp|cita harvard|cr|ap|vt|véase también|ficha de *|bandera|ancla|añadir referencias": "",
    "cita requerida": rules.text_if_any,
    "afi|pronunciación|etimología": ASIDE,
    "cita": rules.quotation("1"),
    "esd": lambda arguments: arguments.get("1", " "),
    "versalita|versalitas": rules.in_capitals,
    "siglo": _century,
    "ac": "{1} a. C.",
    "dc": "{1} d. C.",
    "fecha": rules.date(_MONTHS, " de "),
    "formatnum|unidad": rules.amount(" ", ","),
    "fracción": rules.fraction,
    "exp": "<sup>{1}</sup>",
    "subíndice": "<sub>{1}</sub>",
}

SPANISH = Wiki(
    name="Spanish",
    language_codes=("es",),
    common_words=("el", "la", "los", "de", "en", "que", "es", "un", "una"),
    redirect_words=("#REDIRECT", "#REDIRECCI"),
    template_namespace="Plantilla",
    hidden_namespaces=("Archivo", "Imagen", "Categoría"),
    end_headings=(
        r"(?:notas?|referencias?|citas|fuentes?|bibliografía|véase también|enlaces? externos?|publicaciones"
        r"|lecturas?)(?:(?:,| y| e) .*| (?:adicional|complementaria|recomendada|consultada)(?:e?s)?)?"
    ),
    topic_headings="fuentes?|publicaciones",
    abbreviations=tuple("D Dña Sr Sra Dr Dra Sto Sta Gral Av EE núm pág aprox".split()),
    closing_abbreviations=INITIAL + "|UU|Jr|Cía",
    sentence_openers=tuple(
        """A Además Al Aunque Como Con Cuando Desde Después Durante El Ella En Entre Es Esta Estas Este Esto
        Estos Fue La Las Lo Los No Para Pero Por Se Según Sin Su Sus También Tras Un Una""".split()
    ),
    raised_endings=("o", "a", "er", "os", "as"),
    pronunciation_word="pronunciado",
    templates=Templates(_TABLE, silent_endings=(), data=_MONTHS),
    fixture="""[[Archivo:Molino.jpg|miniatura|El molino]]
El '''molino''' ({{AFI|moˈlino}}) es del {{siglo|II|a|s}} y mide {{unidad|41.5|m}}.{{cita requerida}}
Lo compró D. Luis el {{fecha|3|2|1901}}.
== Enlaces externos ==
Aquí hay un enlace.""",
)
