import pytest

from kpipe.errors import InputError
from kpipe.system.paths import list_files


def listed(folder, pattern=""):
    listing = list_files(str(folder / pattern), lambda path: path.suffix == ".txt", "text file")
    return [
        [path.relative_to(folder).as_posix() for path in paths] for paths in (listing.wanted, listing.others)
    ]


@pytest.fixture
def folder(tmp_path):
    for name in ("in/b.txt", "in/sub/c.txt", "in/sub/d.pdf", "in/.git/e.txt", "outside/f.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path / "in"


@pytest.mark.parametrize("pattern", ["", "**", "**/*.*"])
def test_links_give_each_file_once_under_its_own_name(folder, pattern):
    links = {"a": "sub", "self": ".", "again": ".", "sub/up": "..", "a.txt": "b.txt", "more": "../outside"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    assert listed(folder, pattern) == [["b.txt", "more/f.txt", "sub/c.txt"], ["sub/d.pdf"]]


def test_a_relative_glob_and_a_folder_with_brackets(folder, monkeypatch):
    assert listed(folder.rename(folder.with_name("in [1]")))[0] == ["b.txt", "sub/c.txt"]
    monkeypatch.chdir(folder.with_name("in [1]"))
    for source in ("**/*.txt", "."):
        found = list_files(source, lambda path: path.suffix == ".txt", "text file").wanted
        assert list(map(str, found)) == ["b.txt", "sub/c.txt"]


@pytest.mark.parametrize("target", ["absent", "gone.txt"])
def test_a_link_that_leads_nowhere_is_not_passed_over(folder, target):
    (folder / "gone.txt").symlink_to(target)
    with pytest.raises(InputError, match=r"gone\.txt is a link that leads nowhere"):
        listed(folder)


def test_a_source_with_nothing_to_read_says_what_it_holds(folder):
    with pytest.raises(InputError, match=r"holds no text file, only 1 \.pdf"):
        listed(folder, "sub/*.pdf")
