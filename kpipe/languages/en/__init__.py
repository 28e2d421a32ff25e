"""English."""

from pathlib import Path

from kpipe.languages.en.grammar import GRAMMAR
from kpipe.languages.en.plurals import PLURALS
from kpipe.languages.en.spelling import SPELLINGS
from kpipe.languages.en.words import CONTRACTION, STOP_WORDS, WORD
from kpipe.languages.language import Language
from kpipe.system.downloads import SPACY_ENGLISH

_HARD_CASES = """Wind Farms of the North Sea

Dr. Gödel's U.S. check-in cost 1,250.50 in C++ (COVID-19), e.g. at 9 p.m. on July 20. They didn’t say why.
Apollo 11 carried vitamin C. Doctors at the Bank of England treat type 2 diabetes and Parkinson's disease
with the least squares method (LSM), a multi-agent system or multi agent systems at the water treat-
ment plant. "The Empire Strikes Back" was shown at AT&amp;T and Marks & Spencer, by J. R. Smith of New
Zealand.\tFew universities cross the blood–brain barrier of the universe: see https://example.org/a?b=1.
Two statistical analyses of mice and/or one statistical analysis found an I/O bottleneck in Node.js!
"""

LANGUAGE = Language(
    code="en",
    word=WORD,
    sentence_ends=frozenset(".!?"),
    stop_words=STOP_WORDS,
    contraction=CONTRACTION,
    inflections=PLURALS,
    spellings=SPELLINGS,
    stemmer="porter",
    ending_letters=3,
    grammar=GRAMMAR,
    pipeline=SPACY_ENGLISH,
    encoders={
        "salience": "sentence-transformers/all-MiniLM-L6-v2",
        "cosine": "google-bert/bert-base-uncased",
    },
    scorers=[Path(__file__).with_name(f"scorer-{encoder}.safetensors") for encoder in ("minilm", "any")],
    hard_cases=_HARD_CASES,
)
