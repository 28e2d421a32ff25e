"""The Portuguese Wikipedia."""

from kpipe.wikipedia.editions import rules
from kpipe.wikipedia.templates import ASIDE, Rule, Templates
from kpipe.wikipedia.wiki import INITIAL, Wiki

_MONTHS = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"

_TABLE: dict[str, Rule] = rules.COMMON | {
    "nota de rodapé|nre|harvref|ref label|artigo principal|vertambém|info/*|âncora|referências": "",
    "carece de fontes|carece de fonte|fact|quem|quando": rules.text_if_any,
    "afi|pronúncia|langp|língua com nome": ASIDE,
    "citação|citação2": rules.quotation("citação", "1"),
    "ill": rules.first_of("lt", "2"),
    "ilc|japonês": "{1}",
    "pbpe|pbpe2": "{1} (português brasileiro) ou {2} (português europeu)",
    "pepb|pepb2": "{1} (português europeu) ou {2} (português brasileiro)",
    "séc": "século {1}",
    "-séc": "século {1} a.C.",
    "ac": "{1} a.C.",
    "dc": "{1} d.C.",
    "ca.|c.": rules.before("c. "),
    "dni|dnibr|nascimento|morte|dtlink|dtext": rules.date(_MONTHS, " de "),
    "formatnum|fmtn": rules.amount(" ", ","),
    "fração": rules.fraction,
    "exp": "<sup>{1}</sup>",
}

PORTUGUESE = Wiki(
    name="Portuguese",
    language_codes=("pt",),
    common_words=("de", "do", "da", "em", "que", "um", "uma", "os", "com"),
    redirect_words=("#REDIRECT", "#REDIRECIONAMENTO"),
    template_namespace="Predefinição",
    hidden_namespaces=("Ficheiro", "Arquivo", "Imagem", "Categoria"),
    end_headings=(
        r"(?:notas?|referências?|fontes?|bibliografia|ve(?:r|ja) também|(?:ligações|links) extern[ao]s"
        r"|publicações|leituras?)(?:(?:,| e) .*| (?:adiciona(?:l|is)|complementar(?:es)?|bibliográficas))?"
    ),
    topic_headings="fontes?|publicações",
    abbreviations=tuple("D S Sr Sra Dr Dra Sto Sta Av Pe séc pág aprox".split()),
    closing_abbreviations=INITIAL + "|Jr|Ltda|Cia",
    sentence_openers=tuple(
        """A Além Ao Apesar Após As Com Como Depois Desde Durante É Ela Ele Em Entre Essa Esse Esta Este Foi
        Mas Na Não No O Os Para Por Segundo Seu Sua Também Um Uma""".split()
    ),
    raised_endings=("o", "a", "os", "as"),
    pronunciation_word="pronúncia",
    templates=Templates(_TABLE, silent_endings=(), data=_MONTHS),
    fixture="""[[Ficheiro:Moinho.jpg|miniatura|O moinho]]
O '''moinho''' ({{AFI|muˈiɲu}}) é do {{-séc|II}} e moeu {{fmtn|18250}} sacos.{{carece de fontes}}
Foi de D. Luís até {{dtlink|3|2|1901}}.
== Ligações externas ==
Aqui há uma ligação.""",
)
