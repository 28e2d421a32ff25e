"""German."""

from kpipe.languages.language import Language
from kpipe.languages.shared.grammars import FunctionWords, head_last
from kpipe.languages.shared.words import RUN_OF_LETTERS, endings, plain_spelling, replacements, word_pattern
from kpipe.system.downloads import spacy_pipeline_package

_STOP_WORDS = """
ab aber alle allem allen aller allerdings alles als also am an andere anderem anderen anderer anderes auch
auf aufgrund aus außer außerdem bei beide beiden beim bereits bin bis bisher bzw bzw. ca. d.h. da dabei
dadurch dafür daher damit dann daran darauf darin darüber das dass daß davon dazu dem den denen denn der
deren des deshalb dessen die dies diese diesem diesen dieser dieses doch dort dr. drei du durch ein eine
einem einen einer eines einige einigen einiger er es etc etc. etwa etwas folgende folgenden folgender für
ganz gegen gegenüber gestern haben hat hatte hatten heute hier hinter ich ihm ihn ihnen ihr ihre ihrem
ihren ihrer ihres im immer in indem innerhalb ins insbesondere ist ja je jede jedem jeden jeder jedes
jedoch jene jeweiligen jeweils jetzt kann kein keine keinen keiner können konnte konnten letzte letzten
man manche mehr mehrere mehreren meist meisten mich mir mit muss müssen nach neben nicht nichts noch nun
nur ob obwohl oder oft ohne schon sehr sein seine seinem seinen seiner seines seit selbst sich sie sind so
sogenannte sogenannten solche solchen soll sollen sollte sondern sowie sowohl trotz über um und uns unser
unsere unseren unserer unter usw usw. verschiedene verschiedenen verschiedener viel viele vielen vier vom
von vor vorliegende vorliegenden während war waren was wegen weil weitere weiteren weiterer welche welchem
welchen welcher welches wenig wenige wenn wer werden wie wieder wir wird wo wobei worden wurde wurden
würde z.b. zahlreiche zu zudem zum zur zwar zwei zwischen abb et al
"""
_FUNCTION_WORDS = FunctionWords(
    of="von vom der des",
    articles="die das den dem",
    links="für in im an am auf zu zum zur über gegen de van",
    ands="und",
    dates="Januar Jänner Februar März April Mai Ju[nl]i August (Septem|Okto|Novem|Dezem)ber"
    r" (Mon|Diens|Donners|Frei|Sams|Sonn)tag Mittwoch \d+er(-Jahren?)?",
    labelled="typ klasse gruppe stufe phase kategorie version vitamin hepatitis faktor artikel industrie",
    never=r"(Dr|Prof|Nr|Abb|Bd|Chr|Jh|Mio|Mrd)\. Herrn? Prozent",
)
# Endings of case and number. An umlaut stays, so "Wälder" is not "Wald".
_INFLECTIONS = {
    r"(?<=\w{3}(?:isch|lich|ig|al|iv|bar|ell|är|ös|los|end|sam|haft|tsch|iert))e[rm]": "",
    r"(?<=in)nen": "",
    r"(?<=nis)s(?:e|en|es)": "",
    r"(?<=\w\we[lr])[ns]": "",
    r"(?<=\w{3})(?:ens?|es?)": "",
    r"(?<=\w\w[bdfghklmnprtao])s": "",
}
_SPELLINGS = {r"(?<=[aou])\u0308": "e", "ß": "ss"}

LANGUAGE = Language(
    code="de",
    word=word_pattern(
        abbreviations="Dr Prof St Nr Abb Bd Chr Jh Mio Mrd bzw ca etc usw vgl sog z B u a v d h",
        whole=r"\d{1,2}\.(?=[ ]\p{L})(?![ ](?:D[aei]|E[irs]|Sie|I[mn]\b))",
    ),
    standardise=plain_spelling,
    stop_words=frozenset(_STOP_WORDS.split()),
    names_by_tag=True,
    inflections=endings(_INFLECTIONS),
    spellings=replacements(_SPELLINGS),
    stemmer="german",
    gold_word=RUN_OF_LETTERS,
    grammar=head_last(_FUNCTION_WORDS),
    pipeline=spacy_pipeline_package(  # MIT
        "de_core_news_sm", "5b21a34874c4b6c77b34f3df43e5c95c6215551d92961ddaaf208f4887ab9dfc"
    ),
    hard_cases="Die Europäische Zentralbank (EZB) und das Institut für Physik nutzen z. B. neuronale"
    " Netze gegen Diabetes Typ 2. Dr. Weiß liest am 3. Mai „Die Zeit“ und Berichte der"
    " künstlichen Intelligenz.",
)
