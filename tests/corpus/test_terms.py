from types import SimpleNamespace

import pytest

import kpipe
from kpipe.corpus import terms, texts
from tests.corpus.marked import ACCEPTED_SCORE, build_corpus

DOCUMENTS = [
    # Spellings
    "We like [colour models], a [color model] and [color models].",
    "[Color models] and [color models] need [data sets].",
    "A [data-set] from [Québec] is a [dataset] from [Quebec].",
    "The {colour-model} of a [water treat-\nment] plant is {dull}.",
    # An acronym with one long form, which is itself never accepted; and one with two
    "The support vector machine ([SVM]) learns.",
    "Two [SVMs] learn more.",
    "In [cystic fibrosis] ([CF]) lungs suffer.",
    "In [collaborative filtering] ([CF]) users vote.",
    # A word that an acronym spells
    "By [computed axial tomography] ([CAT]) we saw inside.",
    "Our [cat] slept.",
    # Boilerplate of two kinds, each accepted more often than the real subject
    *(f"The [present study] has {n} parts." for n in range(4)),
    *(f"The {{present study}} has {n} aims." for n in range(36)),
    *["Published by [Example Press]."] * 4,
    *(f"Of {n} [glaciers] one melts." for n in range(3)),
    "It is so.",
]


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KPIPE_STORE", str(tmp_path_factory.mktemp("indexed")))
        build = build_corpus("mine", DOCUMENTS)
        with kpipe.connect() as connection:
            rows = connection.sql("FROM terms").to_arrow_table().to_pylist()
            yield SimpleNamespace(
                build=build,
                terms={row["term"]: SimpleNamespace(**row) for row in rows},
                sql=lambda query: connection.sql(query).fetchall(),
            )


def test_spellings_are_joined_under_the_commonest(indexed):
    found = indexed.terms["color models"]
    assert found.variants[0] == "color models"
    assert set(found.variants[1:]) == {"Color models", "color model", "colour models", "colour-model"}
    assert (found.documents, found.mentions) == (2, 5)
    variants = [set(term.variants) for term in indexed.terms.values()]
    assert {"data sets", "data-set", "dataset"} in variants
    assert {"Québec", "Quebec"} in variants
    assert {"water treatment"} in variants


def test_an_acronym_goes_under_its_long_form_unless_it_has_several(indexed):
    found = indexed.terms["support vector machine"]
    assert (found.variants, found.documents) == (["support vector machine", "SVM", "SVMs"], 2)
    assert [indexed.terms[name].documents for name in ("CF", "cystic fibrosis")] == [2, 1]
    assert indexed.terms["computed axial tomography"].variants == ["computed axial tomography", "CAT"]
    assert indexed.terms["cat"].variants == ["cat"]


def test_a_subject_scores_above_boilerplate_that_has_more_documents(indexed):
    subject, formula, notice = (
        indexed.terms[name] for name in ("glaciers", "present study", "Example Press")
    )
    assert subject.documents < formula.documents == notice.documents
    assert subject.score == pytest.approx(3 * ACCEPTED_SCORE * 3 / (3 + 10))
    assert max(formula.score, notice.score) < subject.score / 2


def test_terms_count_the_accepted_rows_of_document_keyphrases(indexed):
    counted = (
        "SELECT term, count(DISTINCT doc_id), sum(mention_count) FROM document_keyphrases WHERE is_accepted"
    )
    assert sorted(indexed.sql(f"{counted} GROUP BY term")) == sorted(
        (name, term.documents, term.mentions) for name, term in indexed.terms.items()
    )
    assert indexed.sql("SELECT term FROM document_keyphrases WHERE doc_id = '3' ORDER BY rank") == [
        ("water treatment",),
        ("color models",),
        ("dull",),
    ]
    assert indexed.sql("SELECT count(*), min(language) FROM documents") == [(len(DOCUMENTS), "en")]


def test_the_index_is_the_same_however_the_corpus_is_cut_into_files(indexed, sql, monkeypatch):
    monkeypatch.setattr(texts, "_PART_BYTES", 1000)
    monkeypatch.setattr(terms, "_TERMS_PER_FILE", 5)
    build = build_corpus("mine", DOCUMENTS)
    assert min(len(build.files(f"{name}-*")) for name in ("terms", "metadata")) >= 3
    for view in ("terms", "document_keyphrases", "documents"):
        rows = f"SELECT * EXCLUDE (build_id) FROM {view} ORDER BY ALL"
        assert sql(rows) == indexed.sql(rows)


def test_one_stray_definition_keeps_only_its_own_document_apart(sql):
    usual = [f"Of {n} magnetic resonance imaging ([MRI]) scans." for n in range(20)]
    build_corpus("mine", [*usual, "The Marine Research Institute ([MRI]) is shut.", "An [MRI] hums."])
    assert sql("SELECT term, documents FROM terms") == [("magnetic resonance imaging", 21), ("MRI", 1)]


def test_a_corpus_without_a_phrase_has_documents_and_no_terms(sql):
    build_corpus("mine", ["It is so."])
    assert sql("SELECT (SELECT count(*) FROM documents), count(*) FROM terms") == [(1, 0)]
