import os

from tests.samples import dump, page, prose


def test_files_that_are_not_read_are_in_the_drops_of_each_build(run, encoder, sql, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text(prose(1))
    for n_files in (1, 2):
        (folder / f"{n_files}.png").touch()
        run("label-documents", source=folder, encoder=encoder)
        assert sql("SELECT unit, reason, detail, count FROM drops") == [
            ("file", "unknown_format", ".png", n_files)
        ]
    assert sql("SELECT DISTINCT doc_id FROM sentences") == [(r"caf\xe9.txt",)]


def test_a_part_of_a_dump_may_have_a_latin_1_name(run, encoder, sql, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    (folder / os.fsdecode(b"caf\xe9.xml")).write_bytes(dump([page(1, prose(1))]))
    run("label-wikipedia", source=folder, encoder=encoder)
    assert sql("SELECT count(*) FROM sentences") == [(5,)]
