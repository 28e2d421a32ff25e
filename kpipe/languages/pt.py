"""Portuguese."""

from kpipe.languages.language import Language
from kpipe.languages.shared.grammars import FunctionWords, head_first
from kpipe.languages.shared.words import RUN_OF_LETTERS, endings, plain_spelling, replacements, word_pattern
from kpipe.system.downloads import spacy_pipeline_package

_STOP_WORDS = """
a à agora ainda além algo algum alguma algumas alguns ali ambas ambos anterior anteriores antes ao aos
apenas apesar após aquela aquelas aquele aqueles aqui as às assim até através cada cerca certas certos com
como contra contudo cuja cujas cujo cujos da das de dela delas dele deles demais dentro depois desde dessa
dessas desse desses desta destas deste destes deve devem devido diferentes disso diversas diversos do dois
dos duas durante e é ela elas ele eles em embora enquanto entanto então entre era eram essa essas esse
esses esta está estão estar estas estava este estes etc etc. eu foi foram há havia hoje isso isto já lhe
lhes mais mas me mediante menos mesma mesmas mesmo mesmos meu minha muita muitas muito muitos na nada não
nas nem nenhum nenhuma nessa nesse nesta neste no nos nós nossa nossas nosso nossos num numa nunca o onde
ontem os ou outra outras outro outros para pela pelas pelo pelos pode podem pois por porém porque portanto
pouco poucos quais qual qualquer quando quanto quase quatro que quem se seguinte seguintes seja sejam sem
sempre sendo ser será seu seus sido só sob sobre sr. sra. dr. dra. sua suas tais tal também tanto tão tem
têm ter tinha toda todas todo todos três tudo última últimas último últimos um uma umas uns várias vários
vez vezes você et al fig
"""
_FUNCTION_WORDS = FunctionWords(
    of="de d[oa]s?",
    articles="[oa]s?",
    links="às? aos? em n[oa]s? para por pel[oa]s? com sem sobre contra von van di",
    ands="e",
    dates="janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"
    r" \w+-feira sábado domingo",
    labelled="tipo classe grupo fase nível categoria versão vitamina hepatite gripe fator artigo lei",
    never=r"(Sra?|Dra?|Prof|Eng)\. \w+-(se|me|lhes?|[ln]?[oa]s?)",
)
_INFLECTIONS = {
    r"^(país|gás|deus)(es)?": r"\1",
    r"(us|ês|ís|diabetes|^pais|^mais|^cais)": r"\1",
    r"[õã]es(?<!mães)": "ão",
    r"(?<=\w\w)ais": "al",
    r"(?<=\w\w)[ée]is": "el",
    r"(?<=\w\w)óis": "ol",
    r"ns": "m",
    r"(?<=[aeiou][rz])es(?<!árvores)": "",
    r"(?<=\w\w[aeiouéáóã])s": "",
}
# The agreement of 1990 drops silent consonants, and Brazil and Portugal differ in some accents.
_SPELLINGS = {
    r"(?<=[aeo])(?:(?<!\b(?:fa|pa|ra|o|a))[cp](?=t)|(?<!\bo)[cp](?=c\u0327))": "",
    r"(?<=[eo])\u0302(?=[mn])": "\u0301",
}

LANGUAGE = Language(
    code="pt",
    word=word_pattern(abbreviations="Sr Sra Dr Dra Prof Eng Av etc pág séc"),
    standardise=plain_spelling,
    stop_words=frozenset(_STOP_WORDS.split()),
    inflections=endings(_INFLECTIONS),
    spellings=replacements(_SPELLINGS),
    stemmer="portuguese",
    gold_word=RUN_OF_LETTERS,
    grammar=head_first(_FUNCTION_WORDS),
    pipeline=spacy_pipeline_package(  # CC BY-SA 4.0
        "pt_core_news_md", "deb8baca04613fa8492d3219fc59217801355dc63aa5f3b6f7bb5b635cee6569"
    ),
    hard_cases="A Organização Mundial da Saúde (OMS) estuda a diabetes tipo 2. Trata-se, diz o Sr. Leão,"
    " de redes neurais, ações e imagens digitais do «Diário de Notícias» de 3 de maio.",
)
