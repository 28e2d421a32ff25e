"""French."""

from kpipe.languages.language import Language
from kpipe.languages.shared.grammars import FunctionWords, head_first
from kpipe.languages.shared.words import (
    RUN_OF_LETTERS,
    endings,
    plain_spelling,
    replacements,
    word_pattern,
)
from kpipe.system.downloads import spacy_pipeline_package

_STOP_WORDS = """
à afin ai ailleurs ainsi alors après as assez au aucun aucune aujourd'hui auprès auquel aura aurait aussi
autant autour autre autres aux auxquelles auxquels avaient avait avant avec avoir avons ayant beaucoup
c'est-à-dire ça car ce ceci cela celle celle-ci celles celles-ci celui celui-ci cependant certain certaine
certaines certains ces cet cette ceux ceux-ci chacun chacune chaque chez ci ci-dessous ci-dessus comme
comment contre dans davantage de déjà depuis dernier dernière dernières derniers des dès désormais deux
devant différentes différents divers diverses doit doivent donc dont du duquel durant elle elles en encore
enfin ensuite entre envers environ est et étaient était étant etc etc. être eu eux fois fut furent hier
ici il ils jamais je jusque la là laquelle le lequel les lesquelles lesquels leur leurs lors lorsque lui
m. ma mais malgré me même mêmes mes mlle mme moi moins mon ne néanmoins ni nombreuses nombreux nos
notamment notre nous on ont ou où outre par parce parfois parmi pas pendant peu peut peuvent plupart plus
plusieurs plutôt pour pourquoi pourrait pourtant près presque puis puisque quand quant quatre que quel
quelle quelles quelque quelques quels qui quoi sa sans se selon sera serait seront ses si soi soient
soit son sont sous souvent suivant suivante suivantes suivants sur surtout ta tandis tant te tel telle
telles tels toi toujours tous tout toute toutefois toutes travers très trois trop tu un une vers via voici
voilà voire vos votre vous y al fig
"""
_FUNCTION_WORDS = FunctionWords(
    of="de d['’] du des",
    articles="le la les l['’]",
    links="à au aux en sur pour par sans contre von van di da del",
    ands="et",
    dates="janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
    r" (lun|mar|mercre|jeu|vendre|same)di dimanche \d+(e|er|re|ème|h\d*)",
    labelled="type classe groupe stade phase niveau catégorie version vitamine hépatite grippe facteur"
    " article loi",
    never=r"MM?\. Mmes? Mlle [DP]r\.? \w+(-t)?-(ils?|elles?|on|ce|je|nous|vous)",
)
_INFLECTIONS = {
    # Singulars that would otherwise be taken for the plural of another word.
    r"^(cours|fonds|fils|mois|pays|poids|corps|temps|sens|bois|paris|mars|taux|faux|chaux|puis)": r"\1",
    r"(trav|vitr|cor|ém)aux": r"\1ail",
    r"(eau|yau|eu|ou)x": r"\1",
    r"(?<=\w\w)aux": "al",
    r"(?<=\w\w[^sè])s": "",
}
# A capital is often printed without its accent, and the reform of 1990 drops most circumflexes.
_SPELLINGS = {r"(?<=\be)[\u0301\u0300]|(?<=[iu])\u0302(?!r\b|ne\b|\b)": "", "œ": "oe"}

LANGUAGE = Language(
    code="fr",
    word=word_pattern(
        abbreviations="M MM Mme Dr Pr St Ste av apr cf etc p vol",
        elided="c d j l m n s t qu jusqu lorsqu puisqu quoiqu",
        whole="(?i:c['’]est-à-dire)",
    ),
    standardise=plain_spelling,
    stop_words=frozenset(_STOP_WORDS.split()),
    inflections=endings(_INFLECTIONS),
    spellings=replacements(_SPELLINGS),
    stemmer="french",
    gold_word=RUN_OF_LETTERS,
    grammar=head_first(_FUNCTION_WORDS),
    pipeline=spacy_pipeline_package(  # LGPL-LR
        "fr_core_news_md", "39a8d255a1a028cd8e29317a53837d66669e72609676aedfe171bcf4229d5cab"
    ),
    hard_cases="L’Organisation mondiale de la santé (OMS) étudie aujourd'hui le diabète de type 2,"
    " dit-elle. M. Roux lit « Le Petit Prince » et des journaux locaux à Saint-Étienne le 3"
    " mai.",
)
