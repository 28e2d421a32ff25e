import os
import stat

import pytest

from kpipe.errors import InputError
from kpipe.system.writing import written_output


def write(path, text="new"):
    with written_output(path) as partial:
        partial.write_text(text)


@pytest.mark.parametrize("is_there", [True, False])
def test_a_link_stays_and_its_target_is_written(tmp_path, is_there):
    if is_there:
        (tmp_path / "target").write_text("old")
    (tmp_path / "link").symlink_to("target")
    write(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_text() == "new"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "target"]


def test_a_pipe_stays_and_its_reader_gets_the_output(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(pipe)
        assert reader.read() == "new"
    assert pipe.is_fifo()


def test_a_device_stays(tmp_path):
    try:
        os.mknod(sink := tmp_path / "sink", stat.S_IFCHR | 0o600, os.makedev(1, 3))
        sink.write_text("")
    except PermissionError:
        pytest.skip("this user or file system cannot make a device")
    write(sink)
    assert sink.is_char_device()


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_a_file_keeps_its_mode_and_is_private_while_it_is_written(tmp_path, mode):
    (path := tmp_path / "out").write_text("old")
    path.chmod(mode)
    os.utime(path, (0, 0))
    with written_output(path) as partial:
        partial.write_text("new")
        assert stat.S_IMODE(partial.parent.stat().st_mode) == 0o700
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)
    assert path.stat().st_mtime > 0


def test_an_empty_folder_keeps_its_mode(tmp_path):
    (folder := tmp_path / "out").mkdir(mode=0o700)
    with written_output(folder) as partial:
        partial.mkdir()
        (partial / "a").touch()
    assert ((folder / "a").exists(), stat.S_IMODE(folder.stat().st_mode)) == (True, 0o700)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_keeps_its_owner(tmp_path):
    (path := tmp_path / "out").touch()
    os.chown(path, 1234, 5678)
    write(path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file")
def test_a_read_only_file_is_refused(tmp_path):
    (path := tmp_path / "out").touch(mode=0o400)
    with pytest.raises(InputError, match="read-only"):
        write(path)


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(UnicodeError):
        write(path, "\ud800")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
