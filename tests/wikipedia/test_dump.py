import bz2
import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpipe.corpus.drops import Drop, Drops
from kpipe.errors import InputError
from kpipe.wikipedia import dump as dump_module
from kpipe.wikipedia.dump import Dump, Page
from kpipe.wikipedia.sentences import page_share, read_sentences
from tests.samples import dump, page, prose

XML = dump(page(i, prose(i)) for i in range(1, 40))


def read(folder, data, name="d.xml"):
    (folder / name).write_bytes(data)
    return list(Dump(folder / name, drops := Drops())), drops


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("d.xml.bz2", bz2.compress(XML[:999]) + bz2.compress(XML[999:5000]) + bz2.compress(XML[5000:])),
        ("d.XML.GZ", gzip.compress(XML)),
        ("d.xml.xz", lzma.compress(XML)),
        ("d.xml", XML.decode().encode("utf-16")),
    ],
    ids=["multistream", "gzip", "xz", "utf-16"],
)
def test_every_form_gives_the_same_pages(tmp_path, name, data):
    assert read(tmp_path, data, name)[0] == [Page(i, f"Page {i}", 1000 + i, prose(i)) for i in range(1, 40)]


def test_pages_that_are_no_articles_are_counted_and_the_next_is_intact(tmp_path, monkeypatch):
    monkeypatch.setattr(dump_module, "MAX_PAGE_CHARACTERS", 100)
    pages = [
        page(1, "").replace("<text></text>", "<text/>"),
        page(2, "").replace("<text></text>", '<text deleted="deleted"/>'),
        page(3, "Moved.", extra='<redirect title="Other"/>'),
        page(4, "#redirect [[Other]]"),
        page(5, "Talk.", namespace=1),
        page(6, "x" * 101),
        page(7, "Kept."),
    ]
    found, drops = read(tmp_path, dump(pages))
    assert found == [Page(7, "Page 7", 1007, "Kept.")]
    assert {drop.reason: n for drop, n in drops.items()} == {
        "no_text": 2,
        "redirect": 2,
        "other_namespace": 1,
        "too_large": 1,
    }


@given(st.permutations(range(1, 6)), st.text(st.characters(categories=["L", "P", "S"]), min_size=1))
def test_only_the_newest_revision_is_read_in_any_order(tmp_path_factory, order, text):
    revisions = [
        page(1, f"{n}{text}", revision=n).partition("</id>")[2].removesuffix("</page>\n") for n in order
    ]
    history = f"<page><title>T</title><ns>0</ns><id>1</id>{''.join(revisions)}</page>"
    assert read(tmp_path_factory.mktemp("history"), dump([history]))[0] == [Page(1, "T", 5, f"5{text}")]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("d.xml", XML[:3000], "cut short"),
        ("d.xml.bz2", bz2.compress(XML)[:-50], "cut short"),
        ("d.xml.bz2", bz2.compress(XML)[:400] + b"\0" * 9 + bz2.compress(XML)[409:], "damaged"),
        ("d.xml", XML[:3000] + b"<<" + XML[3000:], "damaged"),
        ("d.xml", b"", "not a MediaWiki XML dump"),
        ("d.xml", b"id,text\n1,hello", "not a MediaWiki XML dump"),
        ("d.xml", b"<html></html>", "starts with <html>"),
        ("d.xml", b'<!DOCTYPE m [<!ENTITY e SYSTEM "d.xml">]><mediawiki>&e;</mediawiki>', "DOCTYPE"),
        (
            "d.xml",
            b'<!DOCTYPE m [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><mediawiki>&b;</mediawiki>',
            "DOCTYPE",
        ),
        ("d.xml", b"<mediawiki>" + b"<a>" * 100, "nest"),
        ("d.xml", b"<mediawiki><!--" + b"x" * 9_000_000, "runs on"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, data, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(tmp_path, data, name)


def sentences(path, **options):
    drops = Drops()
    return [
        row for table in read_sentences(Dump(path, drops), drops, **options) for row in table.to_pylist()
    ], drops


def test_sentences_carry_their_page(tmp_path):
    (path := tmp_path / "d.xml").write_bytes(
        dump([page(5, "It is a mill. It has sails.", title="Café & mill?")])
    )
    row = sentences(path)[0][1]
    assert (row["doc_id"], row["revision_id"], row["position"]) == ("5", 1005, 1)
    assert row["url"] == "https://wiki.example/wiki/Caf%C3%A9_%26_mill%3F"


@pytest.mark.parametrize("declared", [' xml:lang="de"', ""])
def test_another_language_is_refused_unless_the_user_is_ready_for_it(tmp_path, declared):
    data = dump(page(i, f"Die Mühle steht seit {i} Jahren.") for i in range(1, 40))
    (path := tmp_path / "d.xml").write_bytes(data.replace(b' xml:lang="en"', declared.encode()))
    with pytest.raises(InputError, match="not English"):
        sentences(path)
    assert len(sentences(path, language=None)[0]) == 39
    assert len(sentences(path, language="de")[0]) == 39


def test_namespaces_come_from_the_dump(tmp_path):
    names = {6: "Plik", 10: "Szablon", 14: "Kategoria", 12: "Pomoc"}
    listed = "".join(f'<namespace key="{key}">{name}</namespace>' for key, name in names.items())
    text = "[[plik:Młyn.webm|mały|Film]]Ten {{Szablon:nowrap|stary}} młyn stoi.[[Kategoria:Młyny]]"
    xml = dump([page(1, text)], language="pl").decode()
    siteinfo = f'<namespaces><namespace key="0"/>{listed}</namespaces></siteinfo>'
    (path := tmp_path / "d.xml").write_text(xml.replace("</siteinfo>", siteinfo), "utf-8")
    assert [row["text"] for row in sentences(path, language=None)[0]] == ["Ten stary młyn stoi."]


def test_a_smaller_share_of_pages_lies_within_a_larger_one(tmp_path):
    (path := tmp_path / "d.xml").write_bytes(dump(page(i, prose(i, 1)) for i in range(1, 400)))
    (quarter, drops), (half, _) = sentences(path, share=0.25), sentences(path, share=0.5)
    assert 70 < len(quarter) == 399 - drops[Drop("page", "not_sampled")] < 130
    assert {row["doc_id"] for row in quarter} < {row["doc_id"] for row in half}


def test_a_small_sample_of_a_large_dump_cleans_few_pages(tmp_path):
    with (path := tmp_path / "large.xml.bz2").open("wb") as file:
        file.truncate(4_000_000_000)
    assert page_share([path], 1000) == 1 / 64
    assert page_share([path], None) == 1


@pytest.mark.parametrize(
    ("start", "url"),
    [
        ('<mediawiki xml:lang="en">', None),
        ('<mediawiki xml:lang="en"><siteinfo><sitename>Ours</sitename></siteinfo>', None),
        ('<mediawiki xml:lang="de">', None),
    ],
)
def test_another_wiki_with_no_address_does_not_get_the_english_wikipedias(tmp_path, start, url):
    (path := tmp_path / "d.xml").write_text(f"{start}{page(1, 'It is a mill.')}</mediawiki>")
    assert [row["url"] for row in sentences(path, language=None)[0]] == [url]
