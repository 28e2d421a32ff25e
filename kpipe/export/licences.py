"""Whose text a corpus of wiki pages is, and under what terms, going by the pages' addresses."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

# Wikinews is not among them: its licence differs by edition and by date. Nor is Wikisource, whose
# texts keep the terms under which each was published.
_UNDER_CC_BY_SA = {
    "wikipedia.org": "Wikipedia",
    "wikibooks.org": "Wikibooks",
    "wikiquote.org": "Wikiquote",
    "wikiversity.org": "Wikiversity",
    "wikivoyage.org": "Wikivoyage",
    "wiktionary.org": "Wiktionary",
}
_HOST = re.compile(r"(?:https?:)?//(?:[^/]*@)?([\w.-]+)(?::\d+)?/")


@dataclass(frozen=True)
class WikiTerms:
    """The wikis that a corpus's pages come from.

    Attributes:
        under_cc_by_sa: The names of those that are known to publish under CC BY-SA 4.0.
        others: The hosts of the rest, whose terms kpipe does not know.
    """

    under_cc_by_sa: list[str]
    others: list[str]

    @classmethod
    def of(cls, sentence_files: list[Path]) -> "WikiTerms":
        """From the `url` of every page in a build's sentence files."""
        hosts: set[str] = set()
        for file in sentence_files:
            urls = pq.ParquetFile(file, read_dictionary=["url"]).read(["url"])["url"].unique()
            hosts.update(map(_host, urls.to_pylist()))
        projects = {host: _UNDER_CC_BY_SA.get(".".join(host.split(".")[-2:])) for host in hosts}
        return cls(
            under_cc_by_sa=sorted({project for project in projects.values() if project}),
            others=sorted(host for host, project in projects.items() if not project),
        )


def _host(url: str | None) -> str:
    found = _HOST.match((url or "").lower())
    return found[1] if found else "a wiki with no address"
