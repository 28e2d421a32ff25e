import hashlib
import socket
import tarfile

import pytest

from kpipe.errors import InputError
from kpipe.system import downloads, fetching
from kpipe.system.fetching import download

ERROR_PAGE, ZIP = b"<html>Please sign in</html>", b"PK\x03\x04"


def must_be_zip(path):
    if not path.read_bytes().startswith(b"PK"):
        raise InputError("it is no zip.")


def test_a_file_that_fails_validation_is_not_kept(serve, tmp_path):
    bodies = [ERROR_PAGE, ZIP]
    with serve(lambda _: (200, {}, bodies.pop(0))) as url:
        with pytest.raises(InputError, match=r"/a\.zip did not give the expected file: it is no zip"):
            download(f"{url}/a.zip", tmp_path / "got", fixed=True, validate=must_be_zip)
        assert ERROR_PAGE not in [path.read_bytes() for path in (tmp_path / "got").iterdir()]
        assert download(f"{url}/a.zip", tmp_path / "got", fixed=True).read_bytes() == ZIP


def test_a_cached_file_that_fails_validation_is_fetched_again_once(serve):
    bodies = [ERROR_PAGE, ZIP]
    with serve(lambda _: (200, {}, bodies.pop(0))) as url:
        assert download(f"{url}/a.zip", fixed=True).read_bytes() == ERROR_PAGE
        for _ in range(2):
            assert download(f"{url}/a.zip", fixed=True, validate=must_be_zip).read_bytes() == ZIP


def test_a_stalled_proxy_ends_the_fetch_of_a_package(monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as proxy:  # takes connections, and never answers
        address = f"127.0.0.1:{proxy.getsockname()[1]}"
        monkeypatch.setenv("https_proxy", f"http://{address}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("KPIPE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(downloads, "_channel_url", lambda: f"https://{address}/channel/")
        monkeypatch.setattr(fetching, "_LONGEST_SILENCE", 0.2)
        with pytest.raises(ConnectionError, match=r"gensim.*timed out"):
            downloads.WIKIPEDIA_SAMPLE.fetch()
        with proxy.accept()[0] as connection:
            assert connection.recv(7) == b"CONNECT"


def test_one_file_of_a_package_is_kept(serve, monkeypatch, tmp_path):
    (tmp_path / "wanted.txt").write_text("kept")
    with tarfile.open(tmp_path / "package", "w:bz2") as archive:
        for name in ("lib/wanted.txt", "lib/other.txt"):
            archive.add(tmp_path / "wanted.txt", name)
    body = (tmp_path / "package").read_bytes()
    packaged = downloads.PackagedFile(
        package="noarch/a-1-0.tar.bz2", sha256=hashlib.sha256(body).hexdigest(), name="wanted.txt"
    )
    with serve(lambda _: (200, {}, body)) as url:
        monkeypatch.setattr(downloads, "_channel_url", lambda: f"{url}/")
        assert packaged.fetch().read_text() == "kept"
    assert list((tmp_path / "cache" / "downloads").iterdir()) == []
