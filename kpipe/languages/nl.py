"""Dutch."""

from kpipe.languages.language import Language
from kpipe.languages.shared.grammars import FunctionWords, head_last
from kpipe.languages.shared.words import RUN_OF_LETTERS, endings, plain_spelling, replacements, word_pattern
from kpipe.system.downloads import spacy_pipeline_package

_STOP_WORDS = """
aan aantal achter al alle alleen alles als altijd ander andere beide ben bepaalde bij bijna bijv.
bijvoorbeeld binnen boven buiten ca. daar daarbij daardoor daarna daarom daarvan dan dat de der des deze
die dit diverse doch door dr. drie dus echter een één eigen elk elke en enige enkele enz enz. er etc etc.
geen gisteren haar had hadden hebben heeft heel hem hen het hier hij hoe hoewel hun iedere iets ik in is
je kan kon kunnen laatste maar me meer meerdere meest meeste men met mij mijn minder moet moeten na naar
naast namelijk niet niets nog nooit nu o.a. of om omdat onder ons onze ook op over per reeds rond sinds
slechts sommige soms steeds te tegen ten ter terwijl tijdens toch toen tot tussen twee u uit vaak van
vanaf vandaag vanuit vanwege veel vele verder verschillende via vier volgende volgens voor vooral waar
waarbij waardoor waarin waarop waarvan wanneer want waren was wat we weer wel welke werd werden wie wij
worden wordt zal ze zeer zelf zich zij zijn zo zoals zogenaamde zonder zou zouden zowel zullen et fig
"""
_FUNCTION_WORDS = FunctionWords(
    of="van der",
    articles="de het den",
    links="voor in op aan te ter ten tegen over von",
    ands="en",
    dates="januari februari maart april mei ju[nl]i augustus (septem|okto|novem|decem)ber"
    r" (maan|dins|woens|donder|vrij|zater|zon)dag \d+(e|de|ste)",
    labelled="type klasse groep fase niveau categorie versie vitamine hepatitis factor artikel",
    never=r"([Dd]rs?|[Pp]rof|[Mm]r|ir|nr)\.",
)
# Plurals, and the -e of adjectives. A vowel is written twice once its syllable is closed.
_INFLECTIONS = {
    r"heden": "heid",
    r"'s|(?<=\w\w(?:e[lrnm]|ie|je|eur|[^o]or|aar|um|on|em|am))s": "",
    r"(?<=ie)ën|(?<=ee)ën": "",
    r"(?<=isch|lijk|ig|ch|nd|ds|es)e": "",
    r"(?<=\w[aeiou])([bdfgklmnprst])\1en?": r"\1",
    r"(?<=\w(?:ie|ij|ei|oe|ui|[lr]))ven?": "f",
    r"(?<=\w(?:ie|ij|ei|oe|ui|[nr]))zen?": "s",
    r"(?<=[^aeiou])([aou])([bdgklmnprt])en?(?<!oren)": r"\1\1\2",
    r"(?<=syst|probl)emen": "eem",
    r"(?<=\w{3})en?": "",
}
_SPELLINGS = {r"\u0308": "", "ĳ": "ij"}

LANGUAGE = Language(
    code="nl",
    word=word_pattern(abbreviations="Dr dr Prof prof Mr mr St drs ir bijv ca enz etc nr"),
    standardise=plain_spelling,
    stop_words=frozenset(_STOP_WORDS.split()),
    inflections=endings(_INFLECTIONS),
    spellings=replacements(_SPELLINGS),
    stemmer="dutch",
    gold_word=RUN_OF_LETTERS,
    grammar=head_last(_FUNCTION_WORDS),
    pipeline=spacy_pipeline_package(  # CC BY-SA 4.0
        "nl_core_news_md", "9294de0e292e9519d617381f803e26b7714388bd59ec19dcdb858833814f21d7"
    ),
    hard_cases="De Europese Centrale Bank (ECB) en de Universiteit van Amsterdam gebruiken bijv. neurale"
    " netwerken tegen diabetes type 2. Dr. Smit leest op 3 mei „De Telegraaf” over auto's en"
    " scholen.",
)
