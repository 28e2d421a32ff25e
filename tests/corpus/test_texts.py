import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.corpus import texts
from kpipe.corpus.drops import Drop, Drops
from kpipe.corpus.texts import SCHEMA, choose_sentences, write_parts


def table(pages):
    rows = [
        {"doc_order": page, "doc_id": str(page), "revision_id": revision, "position": i, "text": text}
        for page, revision, sentences in pages
        for i, text in enumerate(sentences)
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


def choose(folder, pages, max_sentences=None, seed=0):
    pq.write_table(table(pages), folder / "texts.parquet")
    chosen = choose_sentences(
        [folder / "texts.parquet"], drops := Drops(), max_sentences=max_sentences, seed=seed, scratch=folder
    )
    return [(row["doc_id"], row["text"]) for part in chosen for row in part.to_pylist()], drops


def test_of_a_repeat_the_lowest_page_stays_and_of_a_page_the_newest_revision(tmp_path):
    chosen, drops = choose(
        tmp_path, [(10, 1, ["a", "b"]), (9, 1, ["b", "c", "c"]), (5, 1, ["old"]), (5, 2, ["new"])]
    )
    assert chosen == [("10", "a"), ("9", "b"), ("9", "c"), ("5", "new")]
    assert drops[Drop("sentence", "repeat")] == 3


def test_a_sample_is_seeded_spans_the_dump_and_mostly_survives_a_month(tmp_path):
    pages = [(page, 1, [f"{page}.{i}" for i in range(10)]) for page in range(220)]
    sample, drops = choose(tmp_path, pages[:200], 100)
    assert len(sample) == 100
    assert drops[Drop("sentence", "not_sampled")] == 1900
    assert 30 < sum(int(page) >= 100 for page, _ in sample) < 70
    assert choose(tmp_path, pages[:200], 100)[0] == sample
    assert len(set(sample) & set(choose(tmp_path, pages[:200], 100, seed=1)[0])) < 20
    assert len(set(sample) & set(choose(tmp_path, pages, 100)[0])) > 80


def test_no_document_is_cut_between_two_files(tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "_PART_BYTES", 500)
    whole = table([(page, 1, ["some text"] * 7) for page in range(20)])
    assert write_parts((whole[i : i + 5] for i in range(0, 140, 5)), tmp_path) == 140
    sizes = [pq.read_metadata(path).num_rows for path in tmp_path.glob("*.parquet")]
    assert len(sizes) > 3
    assert all(size % 7 == 0 for size in sizes)
