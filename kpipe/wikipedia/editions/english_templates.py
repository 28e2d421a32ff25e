"""How the English Wikipedia's templates read in prose. To render another, add a line to `_TABLE`."""

import re

from kpipe.wikipedia.editions import english_languages as languages
from kpipe.wikipedia.editions import english_quantities as quantities
from kpipe.wikipedia.editions import english_units as units
from kpipe.wikipedia.editions import rules
from kpipe.wikipedia.editions.english_measures import measure, short_measure
from kpipe.wikipedia.templates import ASIDE, Arguments, Rule, Templates, apply, positional

_MUSIC_SIGNS = {"flat": "♭", "b": "♭", "sharp": "♯", "#": "♯", "natural": "♮", "n": "♮"}


def _place(name: str) -> str:
    if name.isupper():
        raise ValueError("a country code, which shows as the country's name")
    return name


def _formula(arguments: Arguments) -> str:
    formula = ""
    for part in positional(arguments):
        is_charge_after_count = formula[-1:].isdigit() and re.fullmatch(r"\d+[-+−]", part)
        formula += f"^{part}" if is_charge_after_count else part
    if not re.fullmatch(r"[\w()\[\]+−\-·^]+", formula):
        raise ValueError(formula)
    return formula


def _sic(arguments: Arguments) -> str:
    return rules.joined(arguments) + ("" if "hide" in arguments else " [sic]")


def _ship(prefix: str) -> Rule:
    """`{{USS|Name|number|display}}`, where `display` picks the parts that show."""

    def render(arguments: Arguments) -> str:
        name, number = arguments["1"], arguments.get("2", "")
        brackets = f" ({number})" if number else ""
        by_display = {
            "": f"{prefix} {name}{brackets}",
            "1": number,
            "2": name,
            "3": name + brackets,
            "5": f"{prefix} {number}",
            "6": f"{prefix} {name}",
        }
        return by_display[arguments.get("3", "")]

    return render


def _any_ship(arguments: Arguments) -> str:
    shifted = {str(i): arguments.get(str(i + 1), "") for i in (1, 2, 3)}
    return apply(_ship(arguments["1"]), shifted).strip()


def _ship_class(arguments: Arguments) -> str:
    name, kind = arguments["1"], arguments["2"]
    return {"4": f"{name} class", "5": name}.get(arguments.get("3", ""), f"{name}-class {kind}")


def _citation(form: str) -> Rule:
    """`{{harvtxt|Ng|Li|2001}}`, with the authors and the year set into `form`."""

    def render(arguments: Arguments) -> str:
        *authors, last_author, year = positional(arguments)
        names = " & ".join([*authors, last_author]) if len(authors) < 2 else f"{authors[0]} et al."
        return form.format(names, year)

    return render


def _post_nominals(arguments: Arguments) -> str:
    has_commas = "sep" in arguments or "commas" in arguments or arguments.get("size", "").startswith("100")
    return arguments.get("list") or (", " if has_commas else " ").join(filter(None, positional(arguments)))


def _music(arguments: Arguments) -> str:
    sign = arguments["1"].lower()
    return f"{arguments['2']}/{arguments['3']}" if sign == "time" else _MUSIC_SIGNS[sign]


def _sortable_date(arguments: Arguments) -> str:
    parts = positional(arguments)
    if len(parts) == 1 and re.fullmatch(r"\d{4}-\d\d(-\d\d)?", parts[0]):
        parts = parts[0].split("-")
    numbered = {str(place): part for place, part in enumerate(parts, 1)}
    return quantities.date(numbered, month_first=arguments.get("format") != "dmy")


# Names are in lower case and separated by "|"; a trailing "*" matches any ending.
_TABLE: dict[str, Rule] = {
    # Notes, maintenance tags and layout, which show nothing in the sentence.
    "sfn*|efn*|refn|r|rp|ref|ref label|note|notetag|cref*|harv|harvcol|#tag": "",
    "citation needed|cn|fact|clarify|when|who|whom|by whom*|which|where|why|how|dubious|or": "",
    "page needed|pn|failed verification|fv|better source*|verify *|unreliable *|dead link": "",
    "according to whom|full|full citation needed|update after|update|vague|specify|sps": "",
    "original research*|request quotation|qn|explain|weasel*|who says|inflation-fn|inflation/fn": "",
    "anchor|anchors|toc*|clear*|-|shy|wbr|zwj|zwnj|lrm|rlm|pp|pp-*|use *|short description": "",
    "infobox*|taxobox|speciesbox|main|see also|further|about|for|redirect*|distinguish": "",
    "defaultsort|displaytitle|reflist|multiple image|wikt|wiktionary|not verified in body": "",
    # Pronunciations, coordinates and names in other scripts.
    "ipa*|respell|pron*|audio*|coord*|zh|korean|lang-*|etymology|ety|script*": ASIDE,
    # Punctuation and symbols.
    "snd|snds|spnd|sndash|spaced ndash|spaced en dash|dash": " – ",
    "ndash|en dash|endash|nsndns|--": "–",
    "mdash|em dash|emdash|mdashb": "—",
    "nbsp|nbs|space|spaces|sp|thinsp|thin space|hair space": " ",
    "nbhyph|nbh|hyphen": "-",
    "·|dot|middot": " · ",
    "'|-'|`|apostrophe": "&#39;",
    "'s": "&#39;s",
    "' \"|'\"": '&#39;"',
    "\" '|\"'": '"&#39;',
    '-"|"': '"',
    "=": "=",
    "pi": "π",
    "times": "×",
    "degree": "°",
    "co2": "CO2",
    "h2o": "H2O",
    "okina": "ʻ",
    "flat": "♭",
    "sharp": "♯",
    "natural": "♮",
    "music": _music,
    "extinct|dagger": "†",
    "prime": lambda arguments: arguments.get("1", "") + "′",
    "pm|plusminus": "±",
    "minus": "−",
    "bull|bullet": " • ",
    "nbndash": "–",
    "solar mass": lambda arguments: f"{arguments.get('1', '')} M☉",
    "solar radius": lambda arguments: f"{arguments.get('1', '')} R☉",
    "solar luminosity": lambda arguments: f"{arguments.get('1', '')} L☉",
    "pb|paragraph break": "\n\n",
    # Styled text.
    "nowrap|nobr|nobreak|avoid wrap|small|smaller|big|larger|em|strong|nobold|noitalic": "{1}",
    "sc|smallcaps all": rules.in_capitals,
    "smallcaps|small caps|unicode|mvar|var|math|code|mono|kbd|samp|underline|u": "{1}",
    "sup": "<sup>{1}</sup>",
    "sub": "<sub>{1}</sub>",
    "midsize|keypress|key press|nowraplinks|italics correction|tq|dfn|text": "{1}",
    "sort|color|colour": "{2}",
    "sortname": "{1} {2}",
    "abbr|tooltip|visible anchor|vanchor|citation needed span|cn span|clarify span|iast": "{1}",
    "not a typo|notatypo|proper name|as written|linktext|typo": rules.joined,
    "angbr|angle bracket|vr": "⟨{1}⟩",
    "gloss": "&#39;{1}&#39;",
    "lit|literally": "lit. &#39;{1}&#39;",
    "sic": _sic,
    "chem|chem2": _formula,
    "quote|blockquote|cquote|quotation|bquote": rules.quotation("text", "quote", "1"),
    "qi|quote inline|inline quote": '"{1}"',
    "harvtxt|harvp|harvcoltxt": _citation("{} ({})"),
    "harvnb|harvcolnb": _citation("{} {}"),
    "post-nominals|postnominals|postnom|post-nom|post nominals": _post_nominals,
    # Foreign words and links.
    "lang|transl|transliteration|translit|tlit|wikt-lang|rtl-lang": rules.first_of("text", "3", "2"),
    "langx": languages.labelled,
    **{f"lang-{code}": languages.labelled_as(code) for code in languages.NAMES},
    "nihongo|nihongo foot|nihongo2": rules.first_of("1", "3"),
    "nihongo3|nihongo krt": "{3}",
    "ill|interlanguage link|interlanguage link multi|illm": rules.first_of("lt", "1"),
    "w|wikipedia link": rules.first_of("2", "1"),
    "stnlnk|rws|stn|station|metrostation|no redirect": "{1}",
    "stl": "{2}",
    "bibleverse|bibleref|bibleref2": "{1} {2}",
    "ietf rfc": lambda arguments: "RFC " + ", ".join(positional(arguments)),
    "flag|flagcountry|flagu": lambda arguments: arguments.get("name") or _place(arguments["1"]),
    "flagicon|flagdeco": "",
    "isbn": "ISBN {1}",
    "issn": "ISSN {1}",
    "oclc": "OCLC {1}",
    "us patent": lambda arguments: f"U.S. patent {quantities.grouped(arguments['1'])}",
    # Numbers, measures, money and dates.
    "convert": measure,
    "cvt": short_measure,
    "formatnum|nts": lambda arguments: quantities.grouped(arguments["1"]),
    "val": quantities.value,
    "frac|sfrac|fraction": rules.fraction,
    "1/2|half": "1⁄2",
    "1/4": "1⁄4",
    "3/4": "3⁄4",
    "e|x10^": "×10^{1}",
    "10^": "10^{1}",
    "ordinal": quantities.ordinal,
    "us$|usd": quantities.money("US$"),
    "gbp|£": quantities.money("£"),
    "eur|euro|€": quantities.money("€"),
    "jpy|¥": quantities.money("¥"),
    "aud|a$": quantities.money("A$"),
    "cad": quantities.money("CA$"),
    "inr": quantities.money("₹"),
    "as of|asof": quantities.as_of,
    "birth date|birthdate|dob|birth date and age|bda|start date|start date and age": quantities.date,
    "death date|deathdate|death date and age|dda|end date": quantities.date,
    "birth-date|death-date|start-date|end-date|birth year|death year|birth year and age": "{1}",
    "dts|date table sorting": _sortable_date,
    "date": "{1}",
    "oldstyledate": "{1} [O.S. {3}] {2}",
    "oldstyledateny": "{1} [O.S. {2}]",
    "circa|c.|ca": rules.before("c. "),
    "fl|fl.|floruit": rules.before("fl. "),
    "reign|r.": rules.before("r. "),
    "née|nee": rules.before("née "),
    "bce": "{1} BCE",
    "ce": "{1} CE",
    "mya|ma": lambda arguments: f"{' to '.join(positional(arguments))} million years ago",
    # Ships.
    "ship": _any_ship,
    "sclass|sclass2": _ship_class,
    **{
        prefix.lower(): _ship(prefix)
        for prefix in "USS HMS HMAS HMCS HMNZS USNS USCGC RMS SMS SS MV MS INS RV".split()
    },
}

TEMPLATES = Templates(
    _TABLE,
    silent_endings=(" inline", "-inline", " needed", "-stub", "?"),  # maintenance tags
    data=[units.TABLES, _MUSIC_SIGNS],
)
