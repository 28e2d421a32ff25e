"""English."""

import regex

from kpipe.languages.language import Grammar, Language
from kpipe.system.downloads import SPACY_ENGLISH

_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\xad]*+"
_WORD = regex.compile(
    rf"""(
        [A-Za-z]++ (?=[ ,;)])                            # the common case, first for speed
      | (?:https?://|www\.) [^\s<>"]* [\w/]
      | (?:\p{{L}}\.){{2,}}+ (?:-{_LETTERS})*+           # U.S., e.g.
      | (?:Mrs?|Ms|Dr|Prof|St|Mt|Gen|Gov|Sen|Rep|Lt|Col|Sgt|Capt|Jr|Sr|vs|(?!I)\p{{Lu}})\.(?=\s\w)
      | ['’][sS]\b
      | {_LETTERS}
        (?: (?: [-‐‑_&] | ['’](?![sS]\b) | (?<=\d)[.,:](?=\d) ) {_LETTERS} )*+
        (?: (?<=\p{{L}}) (?:\+\+?|\#) (?!\w) )?          # C++, Na+
      | \S\p{{M}}*+
    )""",
    regex.VERBOSE,
)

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
yours yourself 's ’s can't couldn't didn't doesn't don't isn't wasn't won't it's e.g. i.e. et al etc
"""
# Words that point into a text or at its author's view, and say nothing of its topic.
_POINTERS = """
certain corresponding different existing following former given last latter next particular
possible presented previous proposed recent resulting respective so-called various mr mr. mrs mrs.
ms. dr. fig figs eq eqs
"""

_PROBE_TEXT = """Wind Farms of the North Sea

Dr. Gödel's U.S. check-in cost 1,250.50 in C++ (COVID-19), e.g. at 9 p.m. on July 20. They didn’t say why.
Apollo 11 carried vitamin C. Doctors at the Bank of England treat type 2 diabetes and Parkinson's disease
with the least squares method (LSM), a multi-agent system or multi agent systems at the water treat-
ment plant. "The Empire Strikes Back" was shown at AT&amp;T and Marks & Spencer, by J. R. Smith of New
Zealand.\tFew universities cross the blood–brain barrier of the universe: see https://example.org/a?b=1.
Two statistical analyses of mice and/or one statistical analysis found an I/O bottleneck in Node.js!
"""

ENGLISH = Language(
    code="en",
    word=_WORD,
    sentence_ends=frozenset(".!?"),
    stop_words=frozenset((_FUNCTION_WORDS + _POINTERS).split()),
    possessive="'s",
    stemmer="porter",
    ending_letters=3,
    grammar=Grammar(
        coined=regex.compile(r"[A-Z]?[a-z]+[A-Z]\w*|[A-Z]+-?\d+"),
        name_number=regex.compile(r"\d{1,3}[A-Z]?|\d{1,2}\.\d"),  # no year
        date_word=regex.compile(
            r"Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(t|tember)?|Oct(ober)?"
            r"|(Nov|Dec)(ember)?|(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|AD"
        ),
        counted=frozenset(("%", "percent", "million", "billion", "times", "years", "days")),
        determiner_tags=("DT", "PRP$", "POS"),
        link_tags=("IN", "CC", ","),
    ),
    pipeline=SPACY_ENGLISH,
    encoders={
        "salience": "sentence-transformers/all-MiniLM-L6-v2",
        "cosine": "google-bert/bert-base-uncased",
    },
    probe_text=_PROBE_TEXT,
)
