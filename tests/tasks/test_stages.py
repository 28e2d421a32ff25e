import os

import pytest

from kpipe.errors import InputError
from kpipe.storage.store import Store
from kpipe.tasks.stages import InputFile, for_lineage_only, record_files, stage

RECORDS = [InputFile.of, lambda path: [InputFile.of(path)], lambda path: record_files("all", {"a": path})]


def rewrite_unseen(path):
    before = path.stat()
    path.write_text("new")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def change_and_restore(path):
    path.write_text("new")
    path.write_text("old")


def cut_short(path):
    path.write_text("")
    raise EOFError


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "source").write_text("old")
    os.utime(path, (0, 0))
    return path


def reading(source, meanwhile):
    return stage("copy", version=1)(lambda draft, source: meanwhile()).fn(source)


@pytest.mark.parametrize("record", RECORDS)
@pytest.mark.parametrize("change", [rewrite_unseen, change_and_restore, cut_short, os.unlink])
def test_a_source_that_changes_while_it_is_read_is_refused(path, record, change):
    with pytest.raises(InputError, match="source changed while it was read"):
        reading(record(path), lambda: change(path))
    assert list(Store.open().artifacts("copy")) == []


@pytest.mark.parametrize("record", RECORDS)
def test_so_is_one_that_changed_after_it_was_hashed(path, record):
    source = record(path)
    path.write_text("new")
    with pytest.raises(InputError, match="changed while it was read"):
        reading(source, lambda: None)
    path.write_text("old")
    assert reading(source, lambda: None).is_whole()


def test_a_source_may_change_once_it_has_been_read(path):
    source = for_lineage_only(record_files("all", {"a": path}))
    assert reading(source, path.unlink).inputs == [source]


def test_a_latin_1_name_leaves_a_manifest_that_sql_reads(tmp_path, sql):
    (path := tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("text")
    InputFile.of(path)
    assert sql("SELECT notes ->> 'name' FROM artifacts") == [("caf\\udce9.txt",)]
