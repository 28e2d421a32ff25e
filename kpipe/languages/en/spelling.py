"""From an English term to the spelling that its variants share: American, and without accents.

The result is a key and is never shown, so it need not be a real word. A rule must not give two
different words one key: "four" is not "for", nor "prise" "prize", nor "timbre" "timber".
"""

from kpipe.languages.shared.words import replacements

_OUR = (
    "arb|ard|arm|behavi|cand|clam|col|demean|endeav|fav|ferv|flav|harb|hon|hum|lab|neighb|od|parl|ranc"
    "|rig|rum|savi|sav|splend|succ|tum|val|vap|vig"
)
_RE = "calib|cent|fib|lit|lust|meag|met|mit|nit|sab|scept|sepulch|somb|spect|theat"
_DOUBLED_L = (
    "bev|canc|chann|couns|fu|funn|jew|lab|lev|marv|mod|pan|parc|quarr|trav|tunn",
    "di|equ|initi|marsh|riv|sign|spir|tot",
)

# Each is matched against a term's stem, in which an accent is a character of its own after its letter.
_RULES = {
    # Accents, but for the words that only their accents tell from others
    r"(?<=\p{Latin})(?<!\b(?:rose|expose|pate|lame|mate|re(?=\u0301sume)))\p{M}+": "",
    r"æ": "ae",
    r"œ": "oe",
    r"ß": "ss",
    r"ø": "o",
    r"ł": "l",
    # "Parkinson's disease" and "Parkinson disease"
    r" 's(?= )": "",
    # Where a hyphen or a space makes another word, the key keeps it.
    r"\bre (?=(?:collection|cover|creation|form|lease|lay|presentation|search|sign|solution|sort)\b)": "re-",
    r"\b(co(?= op\b)|un(?= ioni[sz])|green(?= house\b)|black(?= bird\b)|super(?= vision\b)) ": r"\1-",
    # British and American endings
    rf"({_OUR})our": r"\1or",
    r"(?<=\w{3})(?<!\b(?:par|franch|treat))is(?=(?:e|ed|er|ing|able|ation|ational)\b)": "iz",
    r"(?<=\wl)ys(?=(?:e|ed|er|ing)\b)": "yz",
    rf"({_RE})re(?=\b|glass|line|piece|board|optic)": r"\1er",
    r"centr(?=(?:ed|ing)\b)": "center",
    r"(?<=\w{3})ogue\b": "og",
    r"(def|off|lic|pret)ence": r"\1ense",
    rf"((?:{_DOUBLED_L[0]})el|(?:{_DOUBLED_L[1]})al)l(?=(?:ed|er|ing|or|ation|ous)\b)": r"\1",
    r"(enrol|fulfil|instal|instil|skil|wil)l?(?=ment\b|ful\b|\b(?<=enroll?|fulfill?))": r"\1",
    r"(judg|acknowledg|abridg)ement": r"\1ment",
    r"(gram)me\b": r"\1",
    # Greek and Latin vowels
    r"ae(?=mi[ac]|sthe|tiolog|olog|olith|sare|sium)|(?<=h)ae(?=m)|(?<=p)ae(?=d)|(?<=pal)ae(?=o)": "e",
    r"(?<=gyn|\bf)ae(?=c)|(?<=medi|prim)ae(?=val)": "e",
    r"oe(?=sophag|strog|stradiol|strus|dema)|(?<=rrh|pn|\bam|home)oe(?=[abo])|(?<=\bf)oe(?=t[aiu])": "e",
    r"(?<=\bc)oe(?=liac)": "e",
    # Single words
    r"manoeuvr(?:e\b)?|maneuver": "maneuver",
    r"sulph": "sulf",
    r"sceptic": "skeptic",
    r"\bageing": "aging",
    r"aluminium": "aluminum",
    r"artefact": "artifact",
    r"aeroplane": "airplane",
    r"\bgrey(?=\b|scale)": "gray",
    r"jewellery": "jewelry",
    r"\b(m|sm)ould": r"\1old",
    r"plough": "plow",
    r"practis": "practic",
}
SPELLINGS = replacements(_RULES)
