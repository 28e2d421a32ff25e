import bz2
import hashlib
import random
import re
from datetime import UTC, datetime

import pytest

from kpipe.corpus.drops import Drops
from kpipe.errors import InputError
from kpipe.wikipedia import bzip2_blocks, excerpts
from kpipe.wikipedia.dump import Dump
from kpipe.wikipedia.excerpts import Stretch, choose_stretches, fetch_excerpt
from kpipe.wikipedia.exports import export_of
from kpipe.wikipedia.sources import SourceRequest, dump_parts
from tests.samples import dump, page

MONTH = f"{datetime.now(UTC):%Y-%m-01}"
FOLDER = f"/other/mediawiki_content_current/testwiki/{MONTH}/xml/bzip2"
N_PAGES = 300


def text_of(page_id):
    """Every hundredth page is longer than two blocks."""
    return random.Random(page_id).randbytes(120_000 if page_id % 100 == 50 else 2500).hex()


@pytest.fixture(scope="module")
def parts():
    """Two files with blocks of 100 kB: one stream, and several."""
    first, second = (dump(page(i, text_of(i)) for i in ids) for ids in (range(150), range(150, N_PAGES)))
    streams = (second[start : start + 250_000] for start in range(0, len(second), 250_000))
    return {
        "testwiki-p0p149.xml.bz2": bz2.compress(first, 1),
        "testwiki-p150p299.xml.bz2": b"".join(bz2.compress(stream, 1) for stream in streams),
    }


class Host:
    """Answers as the dump host does, and counts the bytes of the ranges that it sends."""

    def __init__(self, parts):
        self.parts, self.has_ranges, self.n_sent, self.fails_after = dict(parts), True, 0, float("inf")

    def __call__(self, request):
        if "operator.example" not in request.headers["User-Agent"]:
            return 403, {}, b""
        name = request.path.removeprefix(f"{FOLDER}/")
        if name == "SHA256SUMS":
            lines = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in self.parts.items())
            return 200, {}, "".join(lines).encode()
        asked = re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", ""))
        if not (asked and self.has_ranges):
            return 200, {}, self.parts[name]
        if self.n_sent > self.fails_after:
            return 503, {}, b""
        body = self.parts[name][int(asked[1]) : int(asked[2]) + 1]
        self.n_sent += len(body)
        return 206, {}, body


@pytest.fixture
def host(serve, parts, monkeypatch):
    monkeypatch.setattr(bzip2_blocks, "_STEP_BYTES", 20_000)
    monkeypatch.setattr(excerpts, "_STRETCH_BYTES", 55_000)
    monkeypatch.setattr(excerpts, "_MIN_STRETCHES", 4)
    with serve(answer := Host(parts)) as url:
        monkeypatch.setenv("KPIPE_DUMPS_URL", url)
        monkeypatch.setenv("KPIPE_CONTACT", "https://operator.example")
        answer.urls = [f"{url}{FOLDER}/{name}" for name in parts]
        yield answer


def page_ids(*paths):
    pages = [each for path in paths for each in Dump(path, Drops())]
    assert all(each.wikitext == text_of(each.page_id) for each in pages)
    return [each.page_id for each in pages]


def test_stretches_that_cover_the_files_give_every_page_once(host, parts, tmp_path):
    sizes = list(map(len, parts.values()))
    stretches = [
        Stretch(part, start, min(start + 70_001, size))
        for part, size in enumerate(sizes)
        for start in range(0, size, 70_001)
    ]
    assert page_ids(fetch_excerpt(host.urls, sizes, stretches, tmp_path / "all.gz")) == list(range(N_PAGES))


def test_every_byte_has_the_same_chance():
    sizes = [150_000_000, 30_000_000, 70_000_000]
    samples = [choose_stretches(sizes, 1000, seed) for seed in range(1000)]
    for part, byte in [(0, 0), (1, 0), (1, 12_345_678), (2, sizes[2] - 1)]:
        hits = sum(s.part == part and s.start <= byte < s.stop for sample in samples for s in sample)
        assert hits == pytest.approx(200, abs=40)
    assert choose_stretches(sizes, 100_000, seed=0) is None


def test_a_small_sample_fetches_a_part_once_and_says_so_first(host, parts, tmp_path, capsys):
    request = SourceRequest("testwiki", 10, tmp_path)
    (fetch,) = dump_parts(request)
    assert re.search(rf"export of {MONTH} \(1\.1 MB in 2 files\).*about .*B of it", capsys.readouterr().err)
    host.fails_after = 200_000
    with pytest.raises(ConnectionError):
        fetch()
    host.fails_after = float("inf")
    ids = page_ids(path := fetch())
    assert ids[0] < N_PAGES / 3 < 2 * N_PAGES / 3 < ids[-1]
    assert len(ids) < N_PAGES / 2
    assert (n_sent := host.n_sent) < sum(map(len, parts.values()))
    assert (fetch(), host.n_sent) == (path, n_sent)
    assert export_of(path.resolve()) == f"testwiki's export of {MONTH}"
    assert export_of(tmp_path / "d.xml") is None


def test_a_server_without_ranges_gives_the_whole_export(host, tmp_path, capsys):
    host.has_ranges = False
    fetches = dump_parts(SourceRequest("testwiki", 10, tmp_path))
    assert "1.1 MB in 2 files will be downloaded" in capsys.readouterr().err
    assert page_ids(*(fetch() for fetch in fetches)) == list(range(N_PAGES))


def test_a_damaged_block_is_an_error(host, parts, tmp_path):
    name, data = next(iter(parts.items()))
    host.parts[name] = data[:120_000] + b"\0" * 9 + data[120_009:]
    with pytest.raises(InputError, match=f"{name} is damaged"):
        fetch_excerpt(host.urls, [len(data)], [Stretch(0, 0, 200_000)], tmp_path / "d.gz")
    assert not (tmp_path / "d.gz").exists()


def test_a_refusal_says_how_to_give_a_contact(host, tmp_path, monkeypatch):
    monkeypatch.delenv("KPIPE_CONTACT")
    with pytest.raises(InputError, match=r"403.*set KPIPE_CONTACT"):
        dump_parts(SourceRequest("testwiki", None, tmp_path))
