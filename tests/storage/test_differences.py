from kpipe.storage import catalog
from kpipe.storage.differences import changed_documents, changed_terms
from kpipe.storage.names import Names
from kpipe.storage.store import Store
from tests.corpus.marked import build_corpus


def test_documents_pair_off_by_their_text_and_terms_by_any_variant():
    old = build_corpus(
        "x",
        [
            "We melt [glass].",
            "We bend [copper wires].",
            "We cut [granite].",
            "We pour [sea water].",
            ("We mix [salt].", {"year": 2020}),
            "We boil {tea}.",
        ],
    )
    new = build_corpus(
        "x",
        [
            "We cut [granite].",  # was 2; so the document 0 is gone, though its id is not
            "We bend a [Copper wire].",
            "We polish [granite].",
            "We pour [sea water].",
            ("We mix [salt].", {"year": 2021}),
            "We boil [tea].",
        ],
    )
    with catalog.connect(Store.open().root) as views:
        documents, terms = changed_documents(views, old, new, None), changed_terms(views, old, new, None)
        first = changed_documents(views, old, new, 1)
    assert [row[:2] for row in documents.rows] == [
        ("added", "2"),
        ("changed", "1"),
        ("changed", "4"),
        ("relabelled", "5"),
        ("removed", "0"),
        ("renamed", "0"),
    ]
    assert [row[:4] for row in terms.rows] == [
        ("added", "tea", None, 1),
        ("commoner", "granite", 1, 2),
        ("removed", "glass", 1, None),
    ]
    assert (first.counts, len(first.rows)) == (documents.counts, 5)


def test_diff_reads_builds_of_format_1_and_needs_two(old_store, cli):
    assert "no two versions of 'docs'" in cli("diff", "docs").err
    corpora = Names(old_store, "corpus")
    old = corpora.current("docs")
    corpora.point("docs", corpora.current("wiki"))
    shown = cli("diff", "docs").out
    assert f"from {old.key} (earlier" in shown
    assert "Terms: " in shown
    assert cli("diff", "docs", old.key[:6]).out == shown
    assert "Unknown build or model" in cli("diff", "docs", "zz").err
