"""The English Wikipedia's templates that show a foreign word after its language's name."""

from kpipe.wikipedia.templates import ASIDE, FOREIGN_END, FOREIGN_START, Arguments, Rule, positional

_NAMES = """af Afrikaans, ang Old English, ar Arabic, az Azerbaijani, be Belarusian, bg Bulgarian, bn Bengali,
br Breton, ca Catalan, cs Czech, cy Welsh, da Danish, de German, el Greek, en English, enm Middle English,
es Spanish, et Estonian, eu Basque, fa Persian, fi Finnish, fr French, fro Old French, ga Irish,
gd Scottish Gaelic, gl Galician, grc Ancient Greek, haw Hawaiian, he Hebrew, hi Hindi, hr Croatian,
hu Hungarian, hy Armenian, id Indonesian, is Icelandic, it Italian, ja Japanese, ka Georgian, kk Kazakh,
ko Korean, la Latin, lt Lithuanian, lv Latvian, mi Māori, mk Macedonian, mn Mongolian, ms Malay, mt Maltese,
nl Dutch, no Norwegian, non Old Norse, oc Occitan, ota Ottoman Turkish, pl Polish, pt Portuguese, qu Quechua,
ro Romanian, ru Russian, sa Sanskrit, sco Scots, sk Slovak, sl Slovene, sq Albanian, sr Serbian, sv Swedish,
sw Swahili, ta Tamil, th Thai, tl Tagalog, tr Turkish, uk Ukrainian, ur Urdu, vi Vietnamese, yi Yiddish"""
NAMES = dict(entry.strip().split(" ", 1) for entry in _NAMES.split(","))  # by language code
_LAST_LATIN_LETTER = "\u024f"


def labelled(arguments: Arguments) -> str:
    """`{{langx|la|fons}}` as `Latin: fons`, between the marks of a foreign name."""
    code, *texts = positional(arguments)
    return _labelled(code, texts, arguments) if code in NAMES else ASIDE


def labelled_as(code: str) -> Rule:
    """The rule for the older form of the template, such as `{{lang-la|fons}}`."""
    return lambda arguments: _labelled(code, positional(arguments), arguments)


def _labelled(code: str, texts: list[str], arguments: Arguments) -> str:
    word = arguments.get("text") or texts[0]
    glosses = texts[1:]
    if all(letter <= _LAST_LATIN_LETTER for letter in word):  # which needs no transliteration
        glosses.insert(0, "")
    romanized, meaning, *_ = [*glosses, "", ""]
    label = arguments.get("label") or NAMES[code]
    shown = word if label == "none" else f"{label}: {word}"
    if romanized := arguments.get("translit", romanized):
        shown += f", romanized: {romanized}"
    if meaning := arguments.get("lit", arguments.get("translation", meaning)):
        shown += f", lit. &#39;{meaning}&#39;"
    return FOREIGN_START + shown + FOREIGN_END
