"""The German Wikipedia."""

from kpipe.wikipedia.editions import rules
from kpipe.wikipedia.templates import ASIDE, FOREIGN_END, FOREIGN_START, Arguments, Rule, Templates
from kpipe.wikipedia.wiki import INITIAL, Wiki

_LANGUAGES = """ar arabisch, cs tschechisch, da dänisch, de deutsch, el griechisch, en englisch, es spanisch,
fa persisch, fi finnisch, fr französisch, grc altgriechisch, he hebräisch, hu ungarisch, it italienisch,
ja japanisch, la lateinisch, nl niederländisch, no norwegisch, pl polnisch, pt portugiesisch, ro rumänisch,
ru russisch, sv schwedisch, tr türkisch, uk ukrainisch"""


def _foreign(language: str) -> Rule:
    """`{{laS|mola|de=Mühle}}` as `lateinisch mola ‚Mühle‘`."""

    def render(arguments: Arguments) -> str:
        meaning = f"‚{arguments['de']}‘" if arguments.get("de") else ""
        parts = (language, arguments.get("1"), arguments.get("2"), meaning)
        return FOREIGN_START + " ".join(filter(None, parts)) + FOREIGN_END

    return render


def _height(arguments: Arguments) -> str:
    levels = {"": "", "DE": " ü. NHN", "DE-NHN": " ü. NHN", "DE-NN": " ü. NN", "AT": " ü. A.", "CH": " ü. M."}
    return f"{arguments['1'].replace('.', ',')} m{levels[arguments.get('2', '')]}"


_TABLE: dict[str, Rule] = rules.COMMON | {
    "anker|zukunft|fn|0|hauptartikel|siehe auch|belege*|absatz|sortierung|seitentitel": "",
    "lautschrift|zh": ASIDE,
    "zitat": rules.quotation("Übersetzung", "Text", "1"),
    '"': lambda arguments: f"„{rules.first_of('Text', '1')(arguments)}“",
    "lang": lambda arguments: f"{arguments['2']} {arguments.get('3', '')}".strip(),
    "person|kapitälchen|polytonisch": "{1}",
    "§": "§ {1}",
    "art.": "Art. {1}",
    "nnbsp": " ",
    "formatnum": rules.amount(".", ","),
    "bruch": rules.fraction,
    "höhe": _height,
    **{f"{code}s": _foreign(name) for code, name in map(str.split, _LANGUAGES.split(","))},
}

GERMAN = Wiki(
    name="German",
    language_codes=("de",),
    common_words=("der", "die", "das", "und", "ist", "von", "mit", "den", "ein"),
    redirect_words=("#REDIRECT", "#WEITERLEITUNG"),
    template_namespace="Vorlage",
    hidden_namespaces=("Datei", "Bild", "Kategorie"),
    end_headings=(
        r"(?:weiterführende |ausgewählte )?(?:einzelnachweise?|anmerkungen|belege|fußnoten|nachweise|quellen"
        r"|(?:sekundär)?literatur|weblinks?|siehe auch|schriften|veröffentlichungen|publikationen)"
        r"(?:(?:,| und) .*| \(auswahl\))?"
    ),
    topic_headings="(?:quellen|literatur|schriften|veröffentlichungen|publikationen).*",
    abbreviations=tuple("St Hl hl Dr Prof Nr bzw ca sog geb gest vgl ehem engl lat ggf inkl".split()),
    closing_abbreviations=INITIAL + r"|\d{1,3}|[IVX]+|Chr|Jh|Mio|Mrd|Co",
    sentence_openers=tuple(
        """Ab Aber Als Am An Auch Auf Aus Bei Beim Bereits Bis Da Dabei Damit Danach Dann Das Dem Den Der Die
        Dies Diese Dieser Dieses Doch Dort Durch Ein Eine Er Es Für Heute Hier Ihr Ihre Im In Mit Nach Neben
        Sein Seine Seit Sie So Um Unter Vom Von Vor Während Wie Zu Zum Zur""".split()
    ),
    pronunciation_word="Aussprache",
    templates=Templates(_TABLE, silent_endings=(), data=None),
    fixture="""[[Datei:Mühle.jpg|mini|Die Mühle]]
Die '''Mühle''' ({{laS|mola}}; erbaut 1450) steht seit dem 15. Jahrhundert auf {{Höhe|41|DE}} am See.
Sie mahlte {{formatnum:18250}} Säcke für den 1. FC Möwe. Ihr Name kommt von {{laS|mola|de=Mühlstein}}.
== Weblinks ==
Hier steht ein Verweis.""",
)
