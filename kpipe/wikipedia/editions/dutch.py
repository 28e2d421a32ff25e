"""The Dutch Wikipedia."""

from kpipe.wikipedia.editions import rules
from kpipe.wikipedia.templates import ASIDE, Rule, Templates
from kpipe.wikipedia.wiki import INITIAL, Wiki

_TABLE: dict[str, Rule] = rules.COMMON | {
    "zie ook|zie hoofdartikel|appendix|anker|0|wanneer?|wie?": "",
    "bron?|feit": rules.text_if_any,
    "uitspraak": ASIDE,
    "citaat|cquote": rules.quotation("citaat", "tekst", "1"),
    "aut|sc|kleinkapitaal": "{1}",
    "formatnum": rules.amount(".", ","),
    "breuk": rules.fraction,
}

DUTCH = Wiki(
    name="Dutch",
    language_codes=("nl",),
    common_words=("de", "het", "een", "van", "en", "is", "met", "op", "werd"),
    redirect_words=("#REDIRECT", "#DOORVERWIJZING"),
    template_namespace="Sjabloon",
    hidden_namespaces=("Bestand", "Afbeelding", "Categorie"),
    end_headings=(
        r"(?:(?:voet)?noten|referenties|bronnen|bron|bronvermelding|literatuur|bibliografie|zie ook"
        r"|externe links?|publicaties)(?:(?:,| en) .*| \(selectie\))?"
    ),
    topic_headings="bronnen|bron|literatuur|publicaties",
    abbreviations=tuple("St o.a m.n d.w.z t.o.v bijv bv ca dr prof mr ir ds jhr nr resp zgn".split()),
    closing_abbreviations=INITIAL + r"|(?:[vn]\.)?Chr|jr|sr",
    sentence_openers=tuple(
        """Aan Als Bij Daar Daarna Dat De Deze Die Dit Door Een Er Haar Het Hier Hij In Maar Met Na Om Ook Op
        Sinds Tijdens Toen Tot Uit Van Vanaf Volgens Voor Ze Zij Zijn Zo""".split()
    ),
    raised_endings=("e", "de", "ste"),
    pronunciation_word="uitspraak",
    templates=Templates(_TABLE, silent_endings=(), data=None),
    fixture="""[[Bestand:Molen.jpg|miniatuur|De molen]]
De '''molen''' uit de 15<sup>e</sup> eeuw maalde {{formatnum:18250}} zakken voor o.a. Leiden.{{Bron?}}
== Externe links ==
Hier staat een verwijzing.""",
)
