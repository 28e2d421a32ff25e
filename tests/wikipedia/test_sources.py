import bz2
import hashlib
import json
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

from kpipe.errors import InputError
from kpipe.system import fetching
from kpipe.tasks import labelling, wikipedia
from kpipe.wikipedia import random_pages, sources
from kpipe.wikipedia.sources import SourceRequest, dump_parts
from tests.samples import dump, page, prose

DATA = bytes(range(256)) * 400


def files(contents, log, cut_first=False):
    """A static server with ETags and ranges."""

    def answer(request):
        log.append(request)
        if (body := contents.get(request.path)) is None:
            return 404, {}, b""
        headers = {"ETag": f'"{hashlib.md5(body).hexdigest()}"'}
        if "Range" in request.headers and request.headers["If-Range"] == headers["ETag"]:
            return 206, headers, body[int(request.headers["Range"][6:-1]) :]
        if cut_first and len(log) == 1:
            return 200, headers | {"Content-Length": len(body)}, body[:70_000]
        return 200, headers, body

    return answer


@pytest.mark.parametrize("second", [DATA, DATA[::-1]], ids=["same", "changed"])
def test_a_broken_download_resumes_unless_the_file_changed(serve, second):
    contents, log = {"/d.xml": DATA}, []
    with serve(files(contents, log, cut_first=True)) as url:
        with pytest.raises(ConnectionError):
            fetching.download(f"{url}/d.xml")
        contents["/d.xml"] = second
        assert fetching.download(f"{url}/d.xml").read_bytes() == second
    assert log[1].headers["Range"] == "bytes=69999-"


def test_a_wrong_checksum_is_refused_and_not_kept(serve):
    with serve(files({"/d.xml": DATA}, [])) as url:
        with pytest.raises(ConnectionError, match="checksum"):
            fetching.download(f"{url}/d.xml", sha256="0" * 64)
        assert fetching.download(f"{url}/d.xml", sha256=hashlib.sha256(DATA).hexdigest()).read_bytes() == DATA


def test_a_url_is_looked_at_anew_by_each_build(serve, run, encoder, sql):
    contents = {}
    with serve(files(contents, [])) as url:
        for n_pages in (2, 3):
            contents["/d.xml"] = dump(page(i, prose(i)) for i in range(n_pages))
            run("label-wikipedia", source=f"{url}/d.xml", encoder=encoder)
            assert sql("SELECT corpus, documents FROM builds WHERE is_current") == [("d", n_pages)]
        with pytest.raises(InputError, match="404"):
            run("label-wikipedia", source=f"{url}/absent.xml", encoder=encoder)


def export(days_ago, page_ids, complete=True):
    month = f"{datetime.now(UTC).replace(day=15) - timedelta(days_ago):%Y-%m-01}"
    folder = f"/other/mediawiki_content_current/testwiki/{month}/xml/bzip2"
    parts = {f"testwiki-{month}-p{i}p{i}.xml.bz2": bz2.compress(dump([page(i, prose(i))])) for i in page_ids}
    sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in parts.items())
    return {
        f"{folder}/{name}": data
        for name, data in (parts | ({"SHA256SUMS": sums.encode()} if complete else {})).items()
    }


def test_a_wiki_is_its_newest_complete_export_and_a_resumed_build_keeps_it(
    serve, run, encoder, sql, monkeypatch
):
    def pages():
        assert (
            "from testwiki's export of 2"
            in run("label-wikipedia", source="testwiki", encoder=encoder).headline
        )
        return [doc for (doc,) in sql("SELECT doc_id FROM sentences WHERE position = 0 ORDER BY sentence_id")]

    contents = export(90, [1]) | export(60, [10, 9]) | export(0, [3], complete=False)
    with serve(files(contents, [])) as url:
        monkeypatch.setenv("KPIPE_DUMPS_URL", url)
        with monkeypatch.context() as broken:
            broken.setattr(labelling, "load_labeller", lambda _: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                pages()
        contents |= export(0, [3])
        assert pages() == ["9", "10"]
        assert pages() == ["3"]
        with pytest.raises(InputError, match="no complete export"):
            run("label-wikipedia", source="absentwiki", encoder=encoder)


def test_a_dump_is_labelled_in_its_language(tmp_path):
    (tmp_path / "d.xml").write_bytes(dump([page(1, "Le moulin tourne encore.")], language="fr"))
    dumps = [SimpleNamespace(path=tmp_path / "d.xml")]
    assert wikipedia.language_to_label(dumps) == "fr"


def test_a_wiki_in_a_language_that_is_not_read_is_refused_before_any_request(serve, monkeypatch):
    with serve(files({}, log := [])) as url:
        monkeypatch.setenv("KPIPE_DUMPS_URL", url)
        with pytest.raises(InputError, match="fiwiki is not English"), wikipedia.fetched_dump("fiwiki"):
            pass
    assert log == []


def test_a_folder_or_glob_is_its_parts_without_the_index(tmp_path):
    for name in ("a.xml-p1p9.bz2", "b.xml", "multistream-index.txt.bz2", "SHA256SUMS"):
        (tmp_path / name).touch()
    for source in (tmp_path, tmp_path / "*"):
        assert [fetch().name for fetch in dump_parts(SourceRequest(str(source), None, tmp_path))] == [
            "a.xml-p1p9.bz2",
            "b.xml",
        ]


def test_random_follows_the_etiquette_of_the_api(serve, run, encoder, sql, monkeypatch):
    def pages(ids, with_content):
        revisions = {i: [{"revid": i, "slots": {"main": {"content": prose(i)}}}] for i in with_content}
        return {
            "pages": [
                {"pageid": i, "title": f"P{i}", **({"revisions": revisions[i]} if i in revisions else {})}
                for i in ids
            ]
        }

    more = {"rvcontinue": "2|2", "continue": "grncontinue||"}
    replies = [
        (200, {"Retry-After": 7}, {"error": {"code": "maxlag"}}),
        (429, {"Retry-After": 11}, {}),
        (200, {}, {"continue": more, "query": pages([1, 2], [1])}),
        (200, {}, {"batchcomplete": True, "continue": {"grncontinue": "x"}, "query": pages([1, 2], [2])}),
        (200, {}, {"batchcomplete": True, "query": pages([2, 3], [2, 3])}),
    ]
    asked, waits = [], []

    def answer(request):
        asked.append((parse_qs(urlsplit(request.path).query), request.headers["User-Agent"]))
        status, headers, body = replies.pop(0)
        return status, headers, json.dumps(body).encode()

    for module in (fetching, random_pages):
        monkeypatch.setattr(module, "time", type("Clock", (), {"sleep": waits.append}))
    with serve(answer) as url:
        monkeypatch.setenv("KPIPE_API_URL", f"{url}/w/api.php")
        with pytest.raises(InputError, match="KPIPE_CONTACT"):
            run("label-wikipedia", source="random", encoder=encoder)
        monkeypatch.setenv("KPIPE_CONTACT", "https://operator.example")
        run("label-wikipedia", source="random", max_sentences=15, encoder=encoder)
    assert sql("SELECT url, count(*) FROM sentences GROUP BY 1 ORDER BY 1") == [
        (f"{url}/wiki/P{i}", 5) for i in (1, 2, 3)
    ]
    assert waits == [1, 7, 1, 11, 1, 1, 1]
    assert asked[3][0]["rvcontinue"] == ["2|2"]
    assert all(
        query["maxlag"] == ["5"] and query["grnlimit"] == ["50"] and "operator.example" in agent
        for query, agent in asked
    )


def batch(page_id, text=None):
    revision = {"revid": page_id, "slots": {"main": {"content": text or prose(page_id)}}}
    return {"query": {"pages": [{"pageid": page_id, "title": f"P{page_id}", "revisions": [revision]}]}}


@pytest.fixture
def replies(serve, monkeypatch):
    """What the API will answer, in order and with no waiting: JSON, or a status and a body."""
    waiting = []

    def answer(_):
        reply = waiting.pop(0)
        status, body = reply if isinstance(reply, tuple) else (200, json.dumps(reply).encode())
        return status, {}, body

    for module in (fetching, random_pages):
        monkeypatch.setattr(module, "time", type("Clock", (), {"sleep": lambda _: None}))
    with serve(answer) as url:
        monkeypatch.setenv("KPIPE_API_URL", f"{url}/w/api.php")
        monkeypatch.setenv("KPIPE_CONTACT", "https://operator.example")
        yield waiting


@pytest.mark.parametrize("code", ["internal_api_error_DBQueryError", "readonly"])
def test_an_api_error_that_may_pass_is_retried(replies, tmp_path, code):
    replies += [batch(1), {"error": {"code": code}}, batch(2)]
    assert random_pages.collect(tmp_path / "pages", 10).read_text().count("<page>") == 2


def test_no_failure_loses_the_random_pages_collected_so_far(replies, run, encoder, sql):
    failures = [{"error": {"code": "readapidenied"}}, (200, b"<html>Proxy error</html>"), (403, b"")]
    for page_id, failure in enumerate(failures, 1):
        replies += [batch(page_id), failure]
        with pytest.raises(InputError):
            run("label-wikipedia", source="random", max_sentences=20, encoder=encoder)
    replies.append(batch(4))
    run("label-wikipedia", source="random", max_sentences=20, encoder=encoder)
    assert sql("SELECT DISTINCT doc_id FROM sentences ORDER BY 1") == [("1",), ("2",), ("3",), ("4",)]


def test_random_pages_with_no_sentence_do_not_block_the_next_try(replies, tmp_path):
    replies += [batch(i, "stub") for i in range(5)]
    with pytest.raises(InputError, match="hold no sentence"):
        random_pages.collect(tmp_path / "pages", 5)
    replies.append(batch(9))
    assert "<id>9</id>" in random_pages.collect(tmp_path / "pages", 5).read_text()


def test_an_error_page_in_place_of_a_dump_is_not_kept(serve, tmp_path):
    contents = {"/d.xml.bz2": b"<html>Try later</html>"}
    with serve(files(contents, [])) as url:
        (fetch,) = dump_parts(SourceRequest(f"{url}/d.xml.bz2", None, tmp_path))
        with pytest.raises(InputError, match="not a MediaWiki XML dump"):
            fetch()
        contents["/d.xml.bz2"] = bz2.compress(dump([]))
        assert fetch().read_bytes() == contents["/d.xml.bz2"]


def test_a_new_source_is_one_file_and_one_line(tmp_path, monkeypatch):
    (tmp_path / "mirror.py").write_text(
        "def find_parts(request):\n"
        "    return [lambda: request.folder / 'copy.xml'] if request.source == 'mirror' else None\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sources, "SOURCES", ("mirror:find_parts", *sources.SOURCES))
    assert [fetch() for fetch in dump_parts(SourceRequest("mirror", None, tmp_path))] == [
        tmp_path / "copy.xml"
    ]
