"""The English Wikipedia, and the Simple English one."""

from kpipe.wikipedia.editions.english_fixture import FIXTURE
from kpipe.wikipedia.editions.english_templates import TEMPLATES
from kpipe.wikipedia.wiki import Wiki

ENGLISH = Wiki(
    name="English",
    language_codes=("en", "simple"),
    common_words=("the", "of", "and", "to", "is", "was", "with", "for", "it"),
    redirect_words=("#REDIRECT",),
    end_headings=(
        r"(?:(?:general|further|selected?|primary|secondary|explanatory|cited|other|and|&) |,? )*+"
        r"(?:references?|(?:foot|end)?notes?|citations|sources|bibliograph|readings?|external links?"
        r"|see also|works cited|cited works|publications|other websites|related pages)"
        r"(?:y|ies|(?:,| and| &) .*)?"
    ),
    topic_headings=r"(?:primary |secondary |other )?(?:sources|notes|publications|readings)(?: and \w+)?",
    abbreviations=tuple(
        "c ca r fl lit v vs e.g i.e cf viz approx Mt Lt Gen Rev Brig Maj Adm Cdr Fr Hon Rt Ste".split()
    ),
    closing_abbreviations="Bros|Co|Corp|Inc|Ltd|Jr|Sr|No|Nos|Op|Vol|Ft|Ave|Dept|Univ",
    sentence_openers=tuple(
        """A According After All Also Although An Another As At Because Before Both But By Despite During Each
        For From He Her Here His However I If In It Its Later Many More Most No On Once One Other Several She
        Since Some Such That The Their Then There These They This Those Though Thus To Today Two Under Until
        We What When Where While With""".split()
    ),
    name_words=("of", "the", "and", "for", "de", "van", "von"),
    raised_endings=("st", "nd", "rd", "th"),
    pronunciation_word="pronounced",
    templates=TEMPLATES,
    fixture=FIXTURE,
)
