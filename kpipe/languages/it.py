"""Italian."""

from kpipe.languages.language import Language
from kpipe.languages.shared.grammars import FunctionWords, head_first
from kpipe.languages.shared.words import RUN_OF_LETTERS, endings, plain_spelling, word_pattern
from kpipe.system.downloads import spacy_pipeline_package

_STOP_WORDS = """
a ad agli ai al alcuna alcune alcuni alcuno alla alle allo allora altra altre altri altro anche ancora
attraverso aveva avevano avere che chi ci ciascun ciascuna ciò cioè circa coi col come comunque con contro
così cui da dagli dai dal dalla dalle dallo degli dei del della delle dello deve devono di diverse diversi
dopo dove due dunque durante e è ecc ecc. ed entrambe entrambi era erano essa esse essere essi esso fa
fino fra fu furono già gli ha hanno i ieri il in infatti inoltre invece io la le lei li lo loro lui ma mai
mediante meno mentre mi mia mio molta molte molti molto ne né negli nei nel nella nelle nello nessun
nessuna noi non nostra nostre nostri nostro numerose numerosi o oggi ogni oltre oppure ossia ovvero per
perché però più poco poi possono presso propri propria proprie proprio può pur qualche quale quali
qualsiasi quando quanto quasi quattro quegli quei quel quella quelle quelli quello questa queste questi
questo qui quindi sarà se sé seguente seguenti sempre senza si sia siano sig. solo sono sopra sotto spesso
stessa stesse stessi stesso su sua sue sugli sui sul sulla sulle sullo suo suoi tale tali tanto tra
tramite tre troppo tutta tuttavia tutte tutti tutto ultima ultime ultimi ultimo un una uno vari varie
verso vi viene vengono voi volta volte et fig
"""
_FUNCTION_WORDS = FunctionWords(
    of="di d['’] del dell[oae'’] dei degli",
    articles="il lo la i gli le l['’]",
    links="ad? al all[oae'’] ai agli da dal dall[oae'’] in nel nell[oae'’] su sul sull[oae'’] per"
    " con de von van",
    ands="ed?",
    dates="gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre"
    r" dicembre (lune|marte|mercole|giove|vener)dì sabato domenica \d+[ºª]",
    labelled="tipo classe gruppo fase livello categoria versione vitamina epatite articolo serie",
    never=r"(Sig|Dott|Prof|Avv|Ing)\. [ad]\.C\.",
)
# A plural in -i is of a singular in -o or -e, and one in -e looks like a singular. The ending tells which.
_SINGULARS_IN_E = """
art bas can caratter carn chiav class codic color comun confin cort croc dent error fas fin fior fium font
gener giovan indic interess legam legg limit luc madr mar mes mont mort nav nom nott padr part pesc pied
pont poter princip quartier radic ret sed termin torr vall valor voc volum
"""
_INFLECTIONS = {
    r"^([ivxlc]+|tempio|principio)": r"\1",
    rf"^({'|'.join(_SINGULARS_IN_E.split())})[ei]": r"\1e",
    r"^(chies|impres|difes|spes|piant|scal|sal|gar)e": r"\1a",
    r"((?:\w\wm|^ev|interv|^v|gi)ent|^sant|impiant|cont)i": r"\1o",
    r"(ion|[ts]or|[ae]nt|al|[bc]il|es|[dg]in|tric)[ei]": r"\1e",
    r"(?<=\w{3})ar(?:e|io?)": "are",
    r"(em|amm|ist|poet|pianet|atlet|pilot|osom)[ei]": r"\1a",
    r"(?<=\w\w[cg])(?:h?i|io)": "o",
    r"(?<=\w\w[cg])(?:h?e|i[ae])": "a",
    r"(?<=\w{3})(?:i?i|io)": "o",
    r"(?<=\w{3})e": "a",
}

LANGUAGE = Language(
    code="it",
    word=word_pattern(
        abbreviations="Sig Dott Prof Avv Ing ecc pag sec",
        elided="l d c m s t v un dell dall nell sull all coll quest quell anch senz cos com dov sant"
        " nessun tutt",
    ),
    standardise=plain_spelling,
    stop_words=frozenset(_STOP_WORDS.split()),
    inflections=endings(_INFLECTIONS),
    stemmer="italian",
    gold_word=RUN_OF_LETTERS,
    grammar=head_first(_FUNCTION_WORDS),
    pipeline=spacy_pipeline_package(  # CC BY-NC-SA 3.0: no commercial use
        "it_core_news_md", "a0d34cf1941398dd4f237e7cfeaef6e67b5ba597fc03bb97818e363a902cfdbe"
    ),
    hard_cases="L’Organizzazione mondiale della sanità (OMS) studia il diabete di tipo 2 nell'area"
    " dell'Emilia-Romagna. Il Dott. Neri legge «La Stampa» e le ricerche scientifiche il 3"
    " maggio.",
)
