from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpipe.corpus.splits import TEST, TRAIN, VALIDATION, split_among, split_corpora, split_corpus


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    """Writes {id: sentences} as a build's one file of sentences."""

    def written(documents, wiki=False):
        rows = [(doc_id, text) for doc_id, texts in documents.items() for text in texts]
        table = pa.table(dict(zip(["doc_id", "text"], zip(*rows, strict=True), strict=True)))
        table = table.append_column("doc_offset", pa.array([None if wiki else 0] * len(rows), pa.int32()))
        pq.write_table(table, path := tmp_path_factory.mktemp("build") / "sentences-000000.parquet")
        return [path]

    return written


def test_the_shares_are_80_10_10_and_copies_stay_together_across_files(write):
    originals = write({f"a{i}": [f"Text {i}.", "More."] for i in range(3000)})
    copies = write({f"b{i}": [f"Text  {i}. More."] for i in range(3000)})
    splits = split_corpus(originals + copies)
    assert splits[:6000].tolist() == splits[6000:].repeat(2).tolist()
    assert np.bincount(splits) / len(splits) == pytest.approx([0.1, 0.1, 0.8], abs=0.02)


def test_a_page_stays_in_its_split_whichever_sentences_are_sampled(write):
    whole = split_corpus(write({str(i): [f"One {i}.", f"Two {i}."] for i in range(99)}, wiki=True))
    sample = split_corpus(write({str(i): [f"Two {i}."] for i in range(99)}, wiki=True))
    assert whole.tolist() == sample.repeat(2).tolist()


@given(st.lists(st.lists(st.integers(0, 12), min_size=1, max_size=6), min_size=1, max_size=3))
def test_no_model_trains_on_what_one_of_its_corpora_holds_out(write, corpora):
    files = [write({str(i): [f"Text {n}."] for i, n in enumerate(numbers)}) for numbers in corpora]
    together, alone = split_corpora(files), np.concatenate([split_corpus(each) for each in files])
    assert (together <= alone).all()
    splits_of_text = defaultdict(set)
    for number, split in zip(np.concatenate(corpora), together, strict=True):
        splits_of_text[number].add(split)
    assert {len(splits) for splits in splits_of_text.values()} == {1}
    assert set(together) == ({TEST, VALIDATION, TRAIN} if len(splits_of_text) >= 3 else {TRAIN})


def test_a_sentence_that_two_builds_give_to_different_pages_is_on_one_side(write):
    builds = [write({str(i + shift): [f"Text {i}."] for i in range(99)}, wiki=True) for shift in (0, 500)]
    splits = split_corpora(builds)
    assert splits[:99].tolist() == splits[99:].tolist()
    assert split_corpus(builds[0]).tolist() != split_corpus(builds[1]).tolist()


@given(st.sets(st.integers(0, 7), min_size=1))
def test_a_model_of_some_documents_holds_out_its_own_and_all_that_the_corpus_does(write, used):
    files = write({str(i): [f"Text {i}."] for i in range(8)})
    is_used, of_all = np.isin(range(8), list(used)), split_corpus(files)
    splits = split_among([files], is_used)
    assert (splits <= of_all).all()
    if (of_all[is_used] == TRAIN).sum() >= 3:
        assert set(splits[is_used]) == {TEST, VALIDATION, TRAIN}
