"""Exports of builds that are written here, so that their candidates and scores are known."""

import json
import re
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from kpipe.errors import InputError
from kpipe.export.corpora import CorpusExport
from kpipe.export.formats import FORMATS
from kpipe.export.licences import WikiTerms
from kpipe.export.mentions import PhraseChoice

SCORES = {"neural network": 0.6, "network": 0.9, "😀 graphs": 0.5, "graphs": 0.2, "trees": 0.4, "uses": 0.1}
ACCEPTED = "neural network|network|😀 graphs|trees"
MENTIONS = pa.list_(
    pa.struct({"stem": pa.string(), "start_char": pa.int32(), "end_char": pa.int32(), "score": pa.float64()})
)
TEXT = " A neural network uses 😀 graphs.\r\n\r\nEach network trees  uses.\n"


def mentions(pattern, text):
    return [
        {"stem": found[0], "start_char": found.start(), "end_char": found.end(), "score": SCORES[found[0]]}
        for found in re.finditer(pattern, text)
    ]


def sentence_rows(doc_id, document, is_wiki):
    for sentence in re.finditer(r"\S[^.]*\.", document):
        text = sentence[0]
        words, accepted = list(re.finditer(r"\w+|\S", text)), mentions(ACCEPTED, text)
        candidates = [found for phrase in SCORES for found in mentions(phrase, text)]
        yield {
            "doc_id": doc_id,
            "title": "",
            "url": "",
            "revision_id": 1,
            "sentence_id": 0,
            "text": text,
            "doc_offset": None if is_wiki else sentence.start(),
            "words": [word[0] for word in words],
            "tags": ["NN"] * len(words),
            "labels": [
                int(any(m["start_char"] <= w.start() < m["end_char"] for m in accepted)) for w in words
            ],
            "weights": [1.0] * len(words),
            "mentions": accepted,
            "candidates": sorted(candidates, key=lambda found: found["start_char"]),
        }


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    """Exports a build with a file for each list of documents. Gives the data's folder and its rows."""

    def exported(files, form="jsonl", is_wiki=False, whole_documents=True, language="en", **choice):
        folder, sentence_files, text_files = tmp_path_factory.mktemp("export"), [], []
        for number, texts in enumerate(files):
            documents = {f"{number}-{i}": text for i, text in enumerate(texts)}
            table = pa.Table.from_pylist(
                [row for d in documents.items() for row in sentence_rows(*d, is_wiki)]
            )
            types = {"mentions": MENTIONS, "candidates": MENTIONS, "doc_offset": pa.int32()}
            table = table.cast(pa.schema({f.name: types.get(f.name, f.type) for f in table.schema}))
            sentence_files.append(folder / f"sentences-{number}")
            text_files.append(folder / f"texts-{number}")
            pq.write_table(table, sentence_files[-1])
            pq.write_table(pa.table({"doc_id": list(documents), "text": texts}), text_files[-1])
        CorpusExport(
            sentence_files=sentence_files,
            text_files=None if is_wiki else text_files,
            choice=PhraseChoice(**choice),
            whole_documents=whole_documents,
            language=language,
        ).write(FORMATS[form], folder)
        lines = [line for path in folder.glob("data/*.jsonl") for line in path.read_text().splitlines()]
        return folder / "data", sorted(map(json.loads, lines), key=lambda row: row["doc_id"])

    return exported


@pytest.mark.parametrize(
    ("choice", "keyphrases", "tags"),
    [
        ({}, ["network", "neural network", "😀 graphs", "trees"], "OBIOBIO OBBOO"),
        ({"top": 1}, ["network"], "OOBOOOO OBOOO"),
        ({"top": 2}, ["network", "neural network"], "OBIOOOO OBOOO"),
        ({"min_score": 0.5}, ["network", "neural network", "😀 graphs"], "OBIOBIO OBOOO"),
        ({"min_score": 0}, ["network", "neural network", "😀 graphs", "trees", "uses"], "OBIBBIO OBBBO"),
        ({"top": 4, "min_score": 0.7}, ["network"], "OOBOOOO OBOOO"),
    ],
)
def test_the_choice_decides_the_phrases_and_the_tags(export, choice, keyphrases, tags):
    (document,) = export([[TEXT]], **choice)[1]
    assert (document["text"], document["keyphrases"]) == (TEXT, keyphrases)
    assert "".join(tag[0] for tag in document["bio_tags"]) == tags.replace(" ", "")
    assert document["sentence_starts"] == [0, 7]
    sentences = export([[TEXT]], whole_documents=False, **choice)[1]
    assert ["".join(tag[0] for tag in row["bio_tags"]) for row in sentences] == tags.split()


def test_a_pages_phrase_adds_up_its_sentences_scores_and_a_documents_does_not(export):
    text = "A network network. Some trees. More trees. All trees."
    assert export([[text]], top=1, is_wiki=True)[1][0]["keyphrases"] == ["trees"]
    assert export([[text]], top=1)[1][0]["keyphrases"] == ["network"]


def test_a_chinese_pages_sentences_are_joined_with_no_space(export):
    (row,) = export([["Some trees. More trees."]], is_wiki=True, language="zh")[1]
    assert row["text"] == "Some trees.More trees."
    assert [row["text"][each["start_char"] : each["end_char"]] for each in row["mentions"]] == ["trees"] * 2


def test_a_docbin_holds_what_spacy_would_write(export):
    folder, _ = export([["Of  trees,\tNOUN uses 😀 graphs. No mark."]], "docbin", whole_documents=False)
    words = ["Of", " ", "trees", ",", "\t", "NOUN", "uses", "😀", "graphs", "."]
    expected = Doc(
        Vocab(), words, [1, 0, 0, 0, 0, 1, 1, 1, 0, 0], user_data={"doc_id": "0-0", "sentence_id": 0}
    )
    expected.spans["keyphrases"] = [Span(expected, 2, 3, "KEYPHRASE"), Span(expected, 7, 9, "KEYPHRASE")]
    first, second = DocBin().from_disk(folder / "train" / "00000.spacy").get_docs(Vocab())
    assert (first.to_json(), first.user_data) == (expected.to_json(), expected.user_data)
    assert (second.text, list(second.spans["keyphrases"])) == ("No mark.", [])


def test_a_score_that_nothing_reaches_is_refused(export):
    with pytest.raises(InputError, match="50 or more"):
        export([[TEXT]], min_score=50)


SENTENCES = st.lists(st.sampled_from([*SCORES, "é", "of"]), min_size=1, max_size=5).map(" ".join)
DOCUMENTS = st.lists(st.tuples(st.sampled_from([" ", "\n\n", "\t "]), SENTENCES), min_size=1, max_size=3).map(
    lambda sentences: "".join(f"{gap}{sentence}." for gap, sentence in sentences)
)


@given(
    st.lists(st.lists(DOCUMENTS, min_size=1, max_size=3), min_size=1, max_size=2),
    st.booleans(),
    st.sampled_from([None, 1, 3, 9]),
)
def test_offsets_tags_and_labels_agree(export, files, is_wiki, top):
    rows = export(files, is_wiki=is_wiki, top=top)[1]
    texts = [text for texts in files for text in texts]
    assert [row["text"] for row in rows] == [" ".join(text.split()) if is_wiki else text for text in texts]
    for row in rows:
        phrases = [found["phrase"] for found in row["mentions"]]
        assert [row["text"][found["start_char"] : found["end_char"]] for found in row["mentions"]] == phrases
        assert all(a["end_char"] <= b["start_char"] for a, b in pairwise(row["mentions"]))
        tagged = []
        for word, tag in zip(row["words"], row["bio_tags"], strict=True):
            if tag != "O":
                tagged.append(word if tag == "B-KEY" else f"{tagged.pop()} {word}")
        assert tagged == phrases
        assert row["labels"] == [tag != "O" for tag in row["bio_tags"]]
        assert sorted(row["keyphrases"]) == sorted(set(phrases))
        assert len(row["keyphrases"]) <= (top or 9)


def test_whole_documents_in_the_other_formats(export):
    (doc,) = (
        DocBin().from_disk(export([[TEXT]], "docbin", top=2)[0] / "train" / "00000.spacy").get_docs(Vocab())
    )
    assert (doc.text, doc.user_data) == (TEXT, {"doc_id": "0-0"})
    assert [span.text for span in doc.spans["keyphrases"]] == ["neural network", "network"]
    assert (export([["Of trees. Of uses."]], "conll")[0] / "train.conll").read_text() == (
        "-DOCSTART- -X- O O\n\nOf\tNN\tO\ntrees\tNN\tB-KEY\n.\tNN\tO\n\nOf\tNN\tO\nuses\tNN\tO\n.\tNN\tO\n\n"
    )
    assert (export([[TEXT]], "paper", top=2)[0] / "train.txt").read_text("utf-8") == (
        "A neural network uses 😀 graphs. Each network trees uses.\tnetwork,neural network\n"
    )


@pytest.mark.parametrize("form", [name for name, each in FORMATS.items() if each.of == "corpus"])
@pytest.mark.parametrize("whole_documents", [False, True])
def test_a_text_with_no_phrase_is_still_written(export, form, whole_documents):
    folder, _ = export([["Of it."]], form, whole_documents=whole_documents, top=1)
    assert [path.stat().st_size > 0 for path in folder.rglob("*.*")] == [True]


@pytest.mark.parametrize(
    ("urls", "under_cc_by_sa", "others"),
    [
        (
            ["https://en.wikipedia.org/wiki/A", "http://fr.wikivoyage.org/wiki/A"],
            ["Wikipedia", "Wikivoyage"],
            [],
        ),
        (
            ["https://en.wikipedia.org/wiki/A", "https://en.wikinews.org/wiki/A"],
            ["Wikipedia"],
            ["en.wikinews.org"],
        ),
        (["http://me:pw@wiki.example:81/en.wikipedia.org/A"], [], ["wiki.example"]),
        (["https://ourwikipedia.org/A", None], [], ["a wiki with no address", "ourwikipedia.org"]),
    ],
)
def test_the_terms_go_by_every_pages_address(tmp_path, urls, under_cc_by_sa, others):
    pq.write_table(pa.table({"url": urls}), tmp_path / "sentences")
    assert WikiTerms.of([tmp_path / "sentences"]) == WikiTerms(under_cc_by_sa, others)
