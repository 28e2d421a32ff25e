import pytest

from kpipe.errors import InputError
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
