import shutil
import zipfile
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpipe.errors import InputError
from kpipe.scienceie.brat import Span, parse_spans
from kpipe.scienceie.data import read_splits
from kpipe.scienceie.entries import find_files
from kpipe.scienceie.official import download_zips
from kpipe.scienceie.scoring import score
from kpipe.scienceie.unlabelled import read_unlabelled, repeated_in
from tests import samples

TEXT = "Laser cutting of thin steel"


def test_relations_notes_repeats_and_fragments_are_ordinary():
    lines = [
        "T1\tProcess 0 13\tLaser cutting",
        "T2\tTask 0 13\tLaser cutting",
        "*\tSynonym-of T1 T2",
        "R1\tHyponym-of Arg1:T1 Arg2:T3",
        "#1\tAnnotatorNotes T1\tsure",
        "",
        "T3\tMaterial 17 21;22 27\tthin steel",
    ]
    assert parse_spans("\r\n".join(lines), TEXT, "a.ann") == (
        Span(0, 13, "Process"),
        Span(17, 27, "Material"),
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T2\tTask 22 99\tsteel", "outside the text"),
        ("T2\tTask 0 5\tsteel", "'steel'.*'Laser'"),
        ("T2\tTask 5 5\t", "does not end after"),
        ("steel", "not a brat"),
    ],
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(InputError, match=f"a.ann, line 2: .*{cause}"):
        parse_spans(f"T1\tTask 0 5\tLaser\n{line}\n", TEXT, "a.ann")


@given(
    st.lists(st.sampled_from(["T1\t", "Task ", "0", "5", "13", " ", ";", "\t", "\n", "Laser", "٣", "-"])).map(
        "".join
    )
)
def test_any_annotations_give_spans_within_the_text_or_an_input_error(annotations):
    try:
        spans = parse_spans(annotations, TEXT, "a.ann")
    except InputError:
        return
    assert all(0 <= span.start < span.end <= len(TEXT) for span in spans)


def test_the_scorer_on_a_worked_example():
    gold = [[Span(0, 5, "A"), Span(0, 13, "B"), Span(20, 21, "B")], [Span(0, 5, "A")]]
    said = [[Span(0, 5, "A"), Span(0, 5, "B"), Span(0, 13, "A"), Span(6, 13, "B")], []]
    scores = score(said, gold)
    assert (scores["identification_precision"], scores["identification_recall"]) == pytest.approx(
        (2 / 3, 2 / 4)
    )
    assert (scores["typed_f1"], scores["A_f1"], scores["B_f1"]) == pytest.approx((2 / 7, 1 / 2, 0))
    assert (scores["A_hits"], scores["A_misses"], scores["A_false_alarms"]) == (1, 1, 1)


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
