import gzip
import json

import pyarrow.parquet as pq
import pytest

from kpipe.corpus import texts
from kpipe.documents import reading, storing
from kpipe.errors import InputError
from kpipe.system.hashing import hash_file, hash_folder
from tests.documents import writers
from tests.samples import prose


@pytest.fixture
def files_read(monkeypatch):
    names = []

    def noting(files, *arguments, **options):
        names[:] = files
        return reading.read_files(files, *arguments, **options)

    monkeypatch.setattr(storing, "read_files", noting)
    return names


def store_folder(source, folder, earlier=None):
    files, _, optional = reading.find_files([str(source)])
    keys = storing.file_keys(files, {path: hash_file(path) for path in files.values()}, reading.Columns())
    folder.mkdir()
    parts = storing.EarlierTexts(sorted(earlier.iterdir()) if earlier else [])
    return storing.store_documents(
        files, folder, keys=keys, columns=reading.Columns(), optional=optional, earlier=parts
    )


def test_a_rebuild_reads_only_what_changed_and_gives_what_a_first_build_would(
    tmp_path, files_read, monkeypatch
):
    monkeypatch.setattr(texts, "_PART_BYTES", 2000)
    monkeypatch.setattr(storing, "_TABLE_CHARACTERS", 500)
    (source := tmp_path / "in").mkdir()
    for number in range(40):  # enough for several workers
        (source / f"{number:02}.html").write_text(f"<p>{prose(number)}")
    (source / "20.csv").write_text(
        "text,year\n" + "".join(f"{f'Text {i} ' * (i % 30)},{i}\n" for i in range(90))
    )
    (source / "scan.pdf").write_bytes(writers.pdf([[]]))
    store_folder(source, tmp_path / "first")

    (source / "03.html").unlink()
    (source / "07.html").write_text("<p>Changed")
    (source / "10.txt").write_text("New")
    result = store_folder(source, tmp_path / "second", tmp_path / "first")
    assert files_read == ["07.html", "10.txt"]
    assert result == store_folder(source, tmp_path / "fresh")
    assert hash_folder(tmp_path / "second") == hash_folder(tmp_path / "fresh")
    assert result[0] == 40 + 87
    assert len(list((tmp_path / "second").iterdir())) > 3


def test_a_large_table_that_is_damaged_at_its_end_gives_no_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_SMALL_TABLE_BYTES", 0)
    (source := tmp_path / "in").mkdir()
    (source / "a.jsonl").write_text('{"text": "Wind"}\n{"text": "Su')
    (source / "b.jsonl").write_text('{"text": "Tide"}\n')
    assert store_folder(source, tmp_path / "out") == (1, {("file", "damaged", "a.jsonl"): 1})


def test_a_build_counts_unreadable_files_and_gc_forgets_a_removed_one(
    run, encoder, sql, cli, store, tmp_path, files_read
):
    (folder := tmp_path / "papers").mkdir()
    contents = {
        "a.pdf": writers.article_pdf(),
        "b.html": b"<p>The quokka colony sleeps.",
        "cut.jsonl.gz": gzip.compress(json.dumps({"text": prose(1)}).encode())[:-9],
        "locked.pdf": writers.encrypted_pdf(),
        "scan.pdf": writers.pdf([[]]),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    run("label-documents", source=folder, encoder=encoder)
    (folder / "b.html").rename(tmp_path / "b.html")
    (folder / "c.md").write_text(prose(2))
    run("label-documents", source=folder, encoder=encoder)
    assert files_read == ["c.md"]
    assert sql("SELECT DISTINCT doc_id, title FROM sentences ORDER BY 1") == [
        ("a.pdf", writers.TITLE),
        ("c.md", None),
    ]
    assert sql("SELECT detail, reason, count FROM drops WHERE unit = 'file' ORDER BY 1") == [
        ("cut.jsonl.gz", "damaged", 1),
        ("locked.pdf", "encrypted", 1),
        ("scan.pdf", "scanned", 1),
    ]

    def holds_removed_text():
        return any(
            "quokka" in str(pq.ParquetFile(file).read().to_pydict()) for file in store.rglob("*.parquet")
        )

    assert holds_removed_text()
    assert cli("gc", "--keep", 1, "--yes").status == 0
    assert not holds_removed_text()
    with pytest.raises(InputError, match=r"scan\.pdf has no text layer"):
        run("label-documents", source=folder / "scan.pdf", encoder=encoder)
