"""The public sets with gold keyphrases that the default scorer is fitted and measured on.

docs/benchmarks.md says where each comes from, and how the data folder is laid out.
"""

import bz2
import gzip
import html
import json
import random
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from kpipe import clean_wikitext
from kpipe.languages import find_language

Example = tuple[str, list[str]]  # a text, and its gold keyphrases

TABLES = {
    "Inspec": "inspec/{}.jsonl",
    "DUC": "duc2001/{}.jsonl",
    "ACM": "keyphrases/acm/{}.jsonl.gz",
    "theses": "keyphrases/theses/{}.jsonl.gz",
    "questions": "keyphrases/questions/{}.jsonl.gz",
}
# Sets in other languages, each named with its language's code.
FOREIGN_TABLES = {
    name: f"keyphrases/{name}/{{}}.jsonl.gz"
    for name in ("fr-theses", "fr-news", "es-papers", "zh-abstracts", "ja-web")
}
_ENGLISH_DUMPS = ("enwiki-2014-11", "enwiki-2019-09", "enwiki-table-markup", "simplewiki-2019-08")
LINK_DUMPS = {
    "en": [f"dumps/{name}.xml.bz2" for name in _ENGLISH_DUMPS],
    "it": ["languages/itwiki.xml.gz"],
    "ja": ["languages/jawiki.xml.bz2"],
}
_LINK_TEST_DUMP = "dumps/enwiki-2022-07.xml.bz2"
_LINK = re.compile(r"\[\[(?:[^\[\]|:]+\|)?([^\[\]|:]+)\]\]([a-z]*)")


def table(data: Path, name: str, split: str, size: int | None = None) -> list[Example]:
    """The first rows of one of the tables. A title goes before its text, with a full stop."""
    path = data / (TABLES | FOREIGN_TABLES)[name].format(split)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, islice(lines, size)))
    return [(_titled(row.get("title", "").strip(), row["text"]), row["keyphrases"]) for row in rows]


def papers(data: Path, split: str) -> list[Example]:
    """Whole articles of ScienceIE's `train` or `dev` split, with their authors' keywords."""

    def examples() -> Iterator[Example]:
        with zipfile.ZipFile(data / f"scienceie/scienceie2017_{split}.zip") as archive:
            for name in sorted(archive.namelist()):
                if name.endswith(".xml") and "__MACOSX" not in name:
                    article = ElementTree.fromstring(archive.read(name))
                    # Some journals put a class before each keyword: "B. SEM".
                    keywords = [re.sub(r"^[A-Z]\. ", "", text) for text in _texts(article, "keyword")]
                    paragraphs = [*_texts(article, "description"), *_texts(article, "para")]
                    if len(keywords) > 2 and len(paragraphs) > 5:
                        yield _titled(_texts(article, "title")[0], "\n\n".join(paragraphs)), keywords

    return list(examples())


def excerpts(examples: list[Example]) -> list[Example]:
    """One to three sentences of each text, most often its first, with the gold phrases that they hold."""
    chance, found = random.Random(0), []
    for text, gold in examples:
        sentences = re.split(r"(?<=[.?!]) (?=[A-Z])", text)
        start = chance.choice((0, 1, 1, chance.randrange(len(sentences))))  # the first is often a title
        excerpt = " ".join(sentences[start : start + chance.randint(1, 3)])
        if held := [phrase for phrase in gold if phrase.lower().removesuffix("s") in excerpt.lower()]:
            found.append((excerpt, held))
    return found


def linked_passages(data: Path, split: str, language: str = "en") -> list[Example]:
    """Wikipedia's sentences, alone and a few together, with the terms that their page links as gold.

    Every fifth page is `dev`. English has a dump of its own for testing, whose pages are in neither split.
    In another language, the page after each of dev's is `test`.
    """
    tested = dict(_pages(data, _LINK_TEST_DUMP)) if language == "en" else {}
    pages = {title: text for dump in LINK_DUMPS[language] for title, text in _pages(data, dump)}
    splits = ["dev", "train" if language == "en" else "test", "train", "train", "train"]
    chance, examples, space = random.Random(0), [], "" if find_language(language).segment else " "
    for number, title in enumerate(sorted(pages.keys() - tested.keys())):
        if splits[number % len(splits)] != split:
            continue
        wikitext = pages[title]
        anchors = {(label + ending).strip("' ") for label, ending in _LINK.findall(wikitext)}
        terms = sorted(
            term for term in {re.sub(r" \(.*", "", title), *anchors} if re.search(r"[^\W\d]{2}", term)
        )
        sentences = iter(clean_wikitext(wikitext, language))
        while text := space.join(islice(sentences, chance.choice((1, 1, 1, 1, 1, 1, 1, 1, 2, 4)))):
            examples.append((text, _outermost(terms, text, edge=r"[\w-]" if space else "(?!)")))
    return [(text, terms) for text, terms in examples if terms]


def _outermost(terms: list[str], text: str, edge: str) -> list[str]:
    """The terms that occur in the text other than within a longer one, or beside an `edge` character."""
    present = sorted((term for term in terms if term in text), key=len, reverse=True)
    pattern = "|".join(map(re.escape, present))
    return list(dict.fromkeys(re.findall(rf"(?<!{edge})(?:{pattern})(?!{edge})", text))) if present else []


def _pages(data: Path, dump: str) -> Iterator[tuple[str, str]]:
    xml = (
        (gzip if dump.endswith(".gz") else bz2).decompress((data / "wikipedia" / dump).read_bytes()).decode()
    )
    for page in re.findall(r"<page>.*?</page>", xml, re.DOTALL):
        found = re.search(r"<title>(.*?)</title>\s*<ns>0<.*?<text[^>]*>(.*?)</text>", page, re.DOTALL)
        if found and "<redirect" not in page:
            yield html.unescape(found[1]), html.unescape(found[2])


def _texts(article: ElementTree.Element, tag: str) -> list[str]:
    return [" ".join("".join(element.itertext()).split()) for element in article.iterfind(f".//{{*}}{tag}")]


def _titled(title: str, text: str) -> str:
    if not title or text.startswith(title):
        return text
    return f"{title} {text}" if title.endswith((".", "?", "!")) else f"{title}. {text}"
