"""Where English words begin and end, and which of them say nothing of a topic."""

import regex

_FUNCTION_WORDS = """
a about above across after again against all almost along already also although always am among an
and another any anybody anyone anything are around as at be because been before behind being below
beside besides between beyond both but by can cannot could despite did do does doing down during
each either else enough even ever every everybody everyone everything except few fewer for from
further had has have having he hence her here hers herself him himself his how however i if in
inside instead into is it its itself just least less many may me might more moreover most much must
my myself near neither never no nobody none nor not nothing now of off often on once one ones only
onto or other others otherwise our ours ourselves out over own per perhaps quite rather same several
shall she should since so some somebody someone something sometimes still such than that the their
theirs them themselves then there thereby therefore these they this those though through throughout
thus to too toward towards under unless until up upon us very via was we were what whatever when
where whereas whether which while who whom whose why will with within without would yet you your
yours yourself 's e.g. i.e. a.m. p.m. vs vs. et al etc
"""
# Words that point into a text or at its author's view, and say nothing of its topic.
_POINTERS = """
certain corresponding different existing following former given last latter next particular
possible presented previous proposed recent resulting respective so-called various mr mr. mrs mrs.
ms. dr. fig figs eq eqs
"""

_CARELESS_CONTRACTIONS = (
    "dont doesnt didnt isnt wasnt arent couldnt wouldnt shouldnt im ive youre theyre thats"
)
STOP_WORDS = frozenset(f"{_FUNCTION_WORDS} {_POINTERS} {_CARELESS_CONTRACTIONS}".split())
CONTRACTION = regex.compile(r"(n't|'ve|'ll|'re|'d|'m|y'all)$")

# Nouns that a number or letter turns into a term, as in "type 2" and "vitamin C".
LABELLED_NOUNS = """
type class group grade stage phase level tier category generation version model series division zone band
vitamin hepatitis influenza factor protein complex chromosome trisomy omega layer part plan title formula
article chapter section appendix schedule amendment war
""".split()

_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\xad]*+"
_TITLES = "Mrs?|Ms|Dr|Prof|St|Mt|Gen|Gov|Sen|Rep|Lt|Col|Sgt|Capt|Jr|Sr|vs"
_OPENERS = "|".join(word.capitalize() for word in _FUNCTION_WORDS.split() if word.isalpha())
_JOINER = r"""
    [-‐‑_] | &amp; | &(?!\#?\w{2,8};) | ['’](?![sS]\b)
  | (?<=\d) [.,:–] (?=\d)
  | (?<=\p{L}) [–/] (?=\p{L})                            # blood–brain, I/O
  | (?<=\p{L}) [-‐\xad] [ ]* \r?\n [ ]* (?=\p{Ll})       # broken at the end of a line
  | (?<=\p{L}\xad) \r?\n (?=\p{Ll})
  | (?<=\p{L}{2}) \. (?= (?:js|py|io|ai|com|org|net|edu|gov|NET|D) \b )
  | (?<=\p{Lu}\p{L}+) \. (?= \p{Ll}{1,4} \b )            # Node.js, but not "the end.Next"
"""
_LETTER_ENDING_A_SENTENCE = rf"""
    I
  | (?<= \b(?i:{"|".join(LABELLED_NOUNS)})\s )                  # vitamin C. Doctors
  | .. \s (?:{_OPENERS}) \s                                     # in C. The
  | (?<= \b(?!(?:by|and|with|to|from)\s)\p{{Ll}}+\s )          # in C. Developers
    .. \s \p{{Lu}}\p{{Ll}}{{3,}} (?:[^s\W]s|ion|ing|ly|ment|ity) \b
"""
WORD = regex.compile(
    rf"""(
        [A-Za-z]++ (?=[ ,;)])                            # the common case, first for speed
      | &(?:nbsp|\#160|\#[xX][aA]0); (*SKIP)(*FAIL)      # white space, as HTML writes it
      | &\#?\w{{2,8}};
      | (?:https?://|www\.) [^\s<>"]* [\w/]
      | [\w.+-]{{1,64}}+ @ [\w-]++ (?:\.[\w-]++)+
      | (?:\p{{L}}\.){{2,}}+ (?:-{_LETTERS})*+           # U.S., e.g.
      | (?:{_TITLES}) \. (?=\s\w)
      | (?:Inc|Ltd|Corp|Co|Bros|Jr|Sr) \. (?=\s\p{{Ll}} | \s\( | [,;:'’)])
      | (?=\p{{Lu}}\.\s\w) (?!{_LETTER_ENDING_A_SENTENCE}) ..   # an initial
      | ['’][sS]\b
      | (?<!\S) \.NET\b
      | {_LETTERS} (?: (?:{_JOINER}) {_LETTERS} )*+
        (?: (?<=\p{{L}}) (?:\+\+?|\#) (?!\w) )?          # C++, Na+
      | \S\p{{M}}*+
    )""",
    regex.VERBOSE,
)
