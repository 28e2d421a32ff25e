"""Spanish."""

from kpipe.languages.language import Language
from kpipe.languages.shared.grammars import FunctionWords, head_first
from kpipe.languages.shared.words import RUN_OF_LETTERS, endings, plain_spelling, word_pattern
from kpipe.system.downloads import spacy_pipeline_package

_STOP_WORDS = """
a acerca además ahora al algo algún alguna algunas alguno algunos allí ambas ambos ante anterior
anteriores antes aquel aquella aquellas aquellos aquí así aun aún aunque ayer cabo cada casi cierta
ciertas cierto ciertos como cómo con contra cual cuál cuales cuáles cualquier cuando cuándo cuanto cuatro
cuya cuyas cuyo cuyos de debe deben debido del demás dentro desde después dicha dichas dicho dichos
diferentes distintas distintos diversas diversos donde dónde dos durante e el él ella ellas ello ellos
embargo en entonces entre era eran es esa esas ese eso esos esta está ésta estaba están estar estas éstas
este éste esto estos éstos etc etc. fue fueron ha había haber hacia han hasta hay hemos hoy incluso la las
le les lo los luego más me mediante menos mi mientras mis misma mismas mismo mismos mucha muchas mucho
muchos muy nada ni ningún ninguna no nos nosotros nuestra nuestras nuestro nuestros nunca o otra otras
otro otros para pero poco pocos por porque puede pueden pues que qué quien quienes se sea sean según ser
será serán si sí sido siempre siendo siguiente siguientes sin sino sobre solo sólo son sr. sra. dr. dra.
su sus tal tales también tampoco tan tanto te toda todas todo todos tras través tres tu u última últimas
último últimos un una unas uno unos usted varias varios veces vez y ya yo et fig
"""
_FUNCTION_WORDS = FunctionWords(
    of="de del",
    articles="el la los las",
    links="a al en para por con sin sobre contra von van da di",
    ands="y e",
    dates="enero febrero marzo abril mayo junio julio agosto sep?tiembre octubre noviembre"
    " diciembre lunes martes miércoles jueves viernes sábado domingo",
    labelled="tipo clase grupo fase nivel categoría versión vitamina hepatitis gripe factor artículo ley web",
    never=r"(Sra?|Srta|Dra?|Prof|Ing|Lic)\.",
)
_INFLECTIONS = {
    r"^(país|mes|gas|dios)(es)?": r"\1",
    r"(sis|tis|us|és|ás|ís|diabetes|^lunes|^martes)": r"\1",
    r"ones": "ón",
    r"á(g|rg|m)enes": r"a\1en",
    r"ígenes": "igen",
    r"úmenes": "umen",
    r"(?<=[aeiouí])ces(?<!índices|enlaces|cruces)": "z",
    r"(?<=[aeiou][lnrdjy])es(?<!^cines|ailes|aires|sedes)": "",
    r"(?<=\w\w[aeiouéáó])s": "",
}

LANGUAGE = Language(
    code="es",
    word=word_pattern(abbreviations="Sr Sra Srta Dr Dra Prof Ing Lic Ud Uds EE UU etc pág núm"),
    standardise=plain_spelling,
    stop_words=frozenset(_STOP_WORDS.split()),
    inflections=endings(_INFLECTIONS),
    stemmer="spanish",
    gold_word=RUN_OF_LETTERS,
    grammar=head_first(_FUNCTION_WORDS),
    pipeline=spacy_pipeline_package(  # GPL 3.0
        "es_core_news_md", "d9326356f53a8dc9c140d7475989ccf737dc1e66748ad22fe51ea8f64fa26037"
    ),
    hard_cases="¿Qué dice la Organización Mundial de la Salud (OMS) de la diabetes tipo 2? El Sr. Peña"
    " estudia redes neuronales, imágenes y aplicaciones web en «La Vanguardia» el 3 de mayo.",
)
