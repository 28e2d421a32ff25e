import shutil
import zipfile
from itertools import chain
from pathlib import Path

import pytest

from kpipe.errors import InputError
from kpipe.scienceie.data.entries import find_files
from kpipe.scienceie.data.official import download_zips
from kpipe.scienceie.data.splits import read_splits
from kpipe.scienceie.data.unlabelled import read_unlabelled, repeated_in
from kpipe.system.fetching import download
from tests import samples


def read(source, words=10**6):
    files = source if isinstance(source, dict) else find_files(str(source))
    splits = read_splits(files)
    return splits | {"unlabelled": read_unlabelled(files, chain(*splits.values()), words)}


def test_downloaded_zips_read_like_the_folders(tmp_path, serve, monkeypatch):
    brat, zips = samples.write_brat(tmp_path / "brat"), {}
    for split in ("train", "dev", "test"):
        with zipfile.ZipFile(shutil.make_archive(tmp_path / split, "zip", brat / split), "a") as archive:
            archive.writestr("__MACOSX/._p0.ann", b"\0\5")
        zips[split] = (tmp_path / f"{split}.zip").read_bytes()
    with serve(lambda request: (200, {}, zips[request.path.split("_")[-1][:-4]])) as url:
        monkeypatch.setenv("KPIPE_SCIENCEIE_URL", url)
        assert read(download_zips()) == read(brat)


def test_a_zip_that_has_moved_is_an_error_that_says_what_to_do(serve, monkeypatch):
    with serve(lambda _: (404, {}, b"")) as url:
        monkeypatch.setenv("KPIPE_SCIENCEIE_URL", url)
        with pytest.raises(InputError, match=r"train\.zip answered 404.*`data`"):
            download_zips()


def test_unlabelled_text_is_capped_and_holds_nothing_that_is_labelled(tmp_path):
    brat = samples.write_brat(tmp_path / "brat")
    before = read(brat)
    (brat / "train" / "leak.xml").write_text(
        f"<a><para>It began so. {before['test'][1].text}</para></a>", "utf-8"
    )
    assert {p.text for p in read(brat)["unlabelled"]} == {p.text for p in before["unlabelled"]}
    assert 0 < len(read(brat, 100)["unlabelled"]) < 5 < len(before["unlabelled"])
    assert repeated_in(before["test"], before["train"]) == ["p0"]


def test_a_flat_folder_gets_a_dev_split_and_a_missing_text_is_named(tmp_path):
    flat = (samples.write_brat(tmp_path / "brat") / "train").rename(tmp_path / "mine")
    assert [len(read(flat)[split]) for split in ("train", "dev", "test")] == [21, 3, 0]
    (flat / "p3.txt").unlink()
    with pytest.raises(InputError, match=r"p3\.txt is missing"):
        read(flat)


def test_an_error_page_is_not_cached_and_one_that_was_is_replaced(tmp_path, serve, monkeypatch):
    (tmp_path / "empty").mkdir()
    real = Path(shutil.make_archive(tmp_path / "real", "zip", tmp_path / "empty")).read_bytes()
    body = b"<html>Please sign in</html>"
    with serve(lambda _: (200, {}, body)) as url:
        monkeypatch.setenv("KPIPE_SCIENCEIE_URL", url)
        download(f"{url}/scienceie2017_dev.zip", fixed=True)  # with no check, so the page is cached
        with pytest.raises(InputError, match=r"train\.zip did not give.*not a zip.*`data`"):
            download_zips()
        body = real
        assert [path.read_bytes() for path in download_zips().values()] == [real] * 3


@pytest.mark.parametrize(
    ("text", "annotations", "expected"),
    [
        ("\ufeffMills grind grain.", "T1\tThing 1 6\tMills\n", ["Mills"]),
        ("\ufeffMills grind grain.", "T1\tThing 0 6\t\ufeffMills\nT2\tThing 13 18\n", ["Mills", "grain"]),
        ("\ufeffMills grind grain.", "\ufeffT1\tThing 0 5\tMills\n", ["Mills"]),  # as other tools count
        ("Wind\r\nmills turn.", "T1\tThing 0 5;6 11\tWind\r mills\n", ["Wind\r\nmills"]),
        ("Wind\r\nmills turn.", "T1\tThing 0 5;6 11\tWind\r mills\r\n", ["Wind\r\nmills"]),
        ("Mills grind grain.", "T1\tThing 0 5\tMills\rT2\tThing 12 17\r", ["Mills", "grain"]),
    ],
)
def test_byte_order_marks_and_carriage_returns(tmp_path, text, annotations, expected):
    brat = samples.write_brat(tmp_path / "brat")
    (brat / "test" / "a.txt").write_bytes(text.encode())
    (brat / "test" / "a.ann").write_bytes(annotations.encode())
    passage = read(brat, 0)["test"][0]
    assert passage.text == text.removeprefix("\ufeff")
    assert [passage.text[span.start : span.end] for span in passage.spans] == expected


def test_every_fault_of_a_corpus_is_listed_at_once(tmp_path):
    brat = samples.write_brat(tmp_path / "brat")
    (brat / "dev" / "p30.ann").write_text("T1\tTask 0 9999\tx\nT2\tTask 0 2\nT3\tTask 0 2\twrong\n")
    (brat / "test" / "p40.ann").write_bytes(b"\xff")
    (brat / "train" / "p1.txt").write_bytes(b"\xff")
    (brat / "train" / "p2.txt").unlink()
    (brat / "train" / "p2.ann").write_text("nonsense\n")
    (brat / "train" / "more.zip").write_text("<html>")
    with pytest.raises(InputError) as caught:
        read(brat)
    expected = [
        "more.zip is not a zip",
        "dev/p30.ann, line 1: the offset 9999",
        "dev/p30.ann, line 3: the annotation says 'wrong'",
        "test/p40.ann is not UTF-8",
        "train/p1.txt is not UTF-8",
        "train/p2.txt is missing",
        "train/p2.ann, line 1: 'nonsense'",
    ]
    for part, line in zip(expected, str(caught.value).splitlines(), strict=True):
        assert part in line


def test_every_malformed_article_is_listed_at_once(tmp_path):
    brat = samples.write_brat(tmp_path / "brat")
    for name in ("a.xml", "b.xml"):
        (brat / "train" / name).write_text("<para>")
    with pytest.raises(InputError, match=r"a\.xml is not well-formed.*\n.*b\.xml is not well-formed"):
        read(brat)
