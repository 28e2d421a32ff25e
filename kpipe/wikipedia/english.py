"""The English Wikipedia, and the Simple English one."""

from kpipe.wikipedia.english_fixture import FIXTURE
from kpipe.wikipedia.english_templates import TEMPLATES
from kpipe.wikipedia.wiki import Wiki

ENGLISH = Wiki(
    name="English",
    language_codes=("en", "simple"),
    common_words=("the", "of", "and", "to", "is", "was", "with", "for", "it"),
    redirect_words=("#REDIRECT",),
    template_namespace="Template",
    hidden_namespaces=("File", "Image", "Category"),
    end_headings=(
        r"(?:(?:general|further|selected?|primary|secondary|explanatory|cited|other|and|&) |,? )*+"
        r"(?:references?|(?:foot|end)?notes?|citations|sources|bibliograph|readings?|external links?"
        r"|see also|works cited|cited works|publications|other websites|related pages)"
        r"(?:y|ies|(?:,| and| &) .*)?"
    ),
    abbreviations=("c", "ca", "r", "fl", "lit", "v", "vs", "e.g", "i.e", "cf", "Mt", "Lt", "Gen", "Rev"),
    pronunciation_word="pronounced",
    latitude_letters="NS",
    templates=TEMPLATES,
    fixture=FIXTURE,
)
