"""Every client here has dummy credentials and an endpoint on loopback, and can look up no other host."""

import email
import gzip
import json
import socket
import threading

import boto3
import flask
import fsspec
import pytest
from moto.server import ThreadedMotoServer
from werkzeug.serving import make_server

from kpipe.documents.reading import Columns, find_files, read_documents
from kpipe.errors import InputError
from kpipe.system import downloads
from kpipe.system.urls import hide_credentials
from kpipe.tasks.sources import Source
from tests.documents import writers
from tests.samples import prose


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch, tmp_path):
    (cache := tmp_path / "cache").mkdir()
    (cache / downloads.SPACY_ENGLISH.name).symlink_to(downloads.SPACY_ENGLISH.fetch())
    variables = {
        "KPIPE_CACHE": str(cache),
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false",  # which would open a gRPC channel too
        "NO_GCE_CHECK": "true",
        "no_proxy": "127.0.0.1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("AWS_PROFILE", raising=False)
    look_up = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert host in ("127.0.0.1", "localhost")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def s3(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", endpoint)
    client = boto3.client("s3", endpoint_url=endpoint)
    client.create_bucket(Bucket="shelf")
    yield client
    for key in keys(client):
        client.delete_object(Bucket="shelf", Key=key)
    server.stop()


def keys(client):
    return [each["Key"] for each in client.list_objects_v2(Bucket="shelf").get("Contents", [])]


@pytest.fixture
def web(monkeypatch):
    """A web server that takes PUT, and that is also the bucket `gs://shelf`. Gives its address and files."""
    app, files = flask.Flask("shelf"), {}

    def described(name):
        return {"bucket": "shelf", "name": name, "size": len(files[name]), "etag": str(hash(files[name]))}

    @app.get("/storage/v1/b/shelf/o")
    def listing():
        prefix = flask.request.args.get("prefix", "")
        return {
            "kind": "storage#objects",
            "items": [described(name) for name in files if name.startswith(prefix)],
        }

    @app.get("/storage/v1/b/shelf/o/<path:name>")
    def description(name):
        return described(name) if name in files else ({"error": {"code": 404, "message": "None"}}, 404)

    @app.post("/upload/storage/v1/b/shelf/o")
    def upload():
        head = f"Content-Type: {flask.request.content_type}\n\n".encode()
        about, content = email.message_from_bytes(head + flask.request.get_data()).get_payload()
        name = json.loads(about.get_payload())["name"]
        files[name] = content.get_payload(decode=True)
        return described(name)

    @app.route("/download/storage/v1/b/shelf/o/<path:name>")
    @app.route("/<path:name>", methods=["GET", "PUT"])
    def content(name):
        if name.startswith("status"):
            flask.abort(int(name[-3:]))
        if flask.request.method == "PUT":
            files[name] = flask.request.get_data()
        if name not in files:
            flask.abort(404)
        is_allowed = flask.request.authorization or flask.request.args.get("token") == "hunter2"
        return files[name] if is_allowed or "private" not in name else flask.abort(403)

    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    url = f"http://127.0.0.1:{server.port}"
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", url)
    for protocol in ("gs", "gcs"):
        monkeypatch.setitem(fsspec.config.conf, protocol, {"token": "anon", "endpoint_url": url})
    yield url, files
    server.shutdown()


def read(*sources):
    return [document[:2] for document in read_documents(find_files(sources).files, Columns())]


def test_a_bucket_is_read_like_a_folder_and_only_changes_are_fetched(s3, tmp_path):
    for key in ("in/a.txt", "in/sub/b [1].txt", "in/c.png", "in/.hidden.txt", "in/empty/", "inner.txt"):
        s3.put_object(Bucket="shelf", Key=key, Body=key.encode())
    assert read("s3://shelf/in/") == [("a.txt", "in/a.txt"), ("sub/b [1].txt", "in/sub/b [1].txt")]
    assert read("s3://shelf/in/*.txt") == read("s3://shelf/in/a.txt") == [("s3://shelf/in/a.txt", "in/a.txt")]

    before = find_files(["s3://shelf/in/"])
    assert before.unread == {".png": 1}
    kept = before.files["a.txt"].stat().st_ino
    s3.put_object(Bucket="shelf", Key="in/sub/b [1].txt", Body=b"In/sub/b [1].txt")
    assert read("s3://shelf/in/")[1][1].startswith("In")
    assert before.files["a.txt"].stat().st_ino == kept
    s3.delete_object(Bucket="shelf", Key="in/a.txt")
    assert len(read("s3://shelf/in/")) == 1
    assert not before.files["a.txt"].exists()
    for absent in ("s3://shelf/none", "s3://no-shelf/in", "s3://shelf/*.pdf"):
        with pytest.raises(InputError, match="No such file or folder"):
            read(absent)


def test_from_a_bucket_to_a_build_and_back(s3, run, encoder, sql, cli):
    s3.put_object(Bucket="shelf", Key="papers/a.pdf", Body=writers.article_pdf())
    gold = json.dumps({"text": prose(1), "keyphrases": ["wind"]}).encode()
    s3.put_object(Bucket="shelf", Key="gold/test.jsonl.gz", Body=gzip.compress(gold))
    run("label-documents", source="s3://shelf/papers", encoder=encoder)
    assert sql("SELECT DISTINCT corpus, doc_id FROM sentences") == [("papers", "a.pdf")]
    run("evaluate", datasets="s3://shelf/gold", models="rake")
    assert sql("SELECT DISTINCT dataset FROM metrics") == [("gold/test",)]

    export = ("export", "papers", "s3://shelf/out", "-f", "jsonl", "--unit", "document")
    assert cli(*export).out == "Wrote the corpus 'papers' to s3://shelf/out\n"
    assert [key for key in keys(s3) if "out" in key] == ["out/README.md", "out/data/train.jsonl"]
    assert read("s3://shelf/out/data/train.jsonl") == [("a.pdf", "\n\n".join(writers.BLOCKS))]
    assert "already there" in cli(*export).err

    extract = ("extract", "s3://shelf/out/data", "-m", "rake", "-o")
    assert "also an input" in cli(*extract, "s3://shelf/out/data/train.jsonl").err
    assert cli(*extract, "s3://shelf/phrases.csv").status == 0
    assert s3.get_object(Bucket="shelf", Key="phrases.csv")["Body"].read().startswith(b"id,rank,phrase")


def test_google_storage_and_web_servers_are_read_and_written(web, cli):
    url, files = web
    files |= {"in/a.txt": b"Wind farms", "in/story": b"<p>Solar <b>cells</b>"}
    assert read("gs://shelf/in") == [("a.txt", "Wind farms")]
    assert read(f"{url}/in/story") == [(f"{url}/in/story", "Solar cells")]
    files["in/story"] = b"<p>Tidal <b>power</b>"
    assert read(f"{url}/in/story")[0][1] == "Tidal power"
    for output in ("gs://shelf/one", f"{url}/two"):
        command = ("extract", "gs://shelf/in", "-m", "rake", "-f", "brat", "-o", output)
        assert cli(*command).err.startswith("Passed over")
        assert files[f"{output[-3:]}/a.txt"] == b"Wind farms"
        assert "already there" in cli(*command).err


def test_a_server_that_may_recover_is_told_from_one_that_refuses(web):
    url, _ = web
    with pytest.raises(ConnectionError, match="503"):
        read(f"{url}/status503")
    with pytest.raises(InputError, match="403"):
        read(f"{url}/status403")


def test_credentials_in_a_url_are_used_but_never_shown_or_stored(web, cli, run, encoder, store):
    url, files = web
    files["private/a.txt"] = prose(1).encode()
    for pattern in (url.replace("//", "//ann:hunter2@") + "/{}", url + "/{}?token=hunter2"):
        found = cli("extract", pattern.format("private/a.txt"), "-m", "rake", "-f", "jsonl")
        assert json.loads(found.out)["id"] == f"{url}/private/a.txt"
        missing = cli("extract", pattern.format("none.txt"), "-m", "rake")
        assert missing.err == f"Error: Could not use {url}/none.txt: it answered 404 NOT FOUND\n"
        run("label-documents", source=pattern.format("private/a.txt"), encoder=encoder)
    refused = cli("extract", "s3://key:hun/ter2@shelf/a.txt")
    assert refused.err.startswith("Error: s3://shelf/a.txt: put a bucket's credentials in the environment")
    for flow, parameter in [("label-wikipedia", "source"), ("evaluate", "datasets")]:
        with pytest.raises(InputError, match="404") as caught:
            run(flow, **{parameter: url.replace("//", "//ann:hunter2@") + "/none.xml?token=hunter2"})
        assert "hunter2" not in str(caught.value)
    assert [file for file in store.rglob("*.json") if b"hunter2" in file.read_bytes()] == []


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("See https://a:p@ss@h.example:81/x@y.pdf.", "See https://h.example:81/x@y.pdf."),
        ("https://h.example:81/x@y.pdf", "https://h.example:81/x@y.pdf"),
        ("url='https://h.example/a?X-Amz-Signature=1&X-Amz-Date=2'", "url='https://h.example/a'"),
        ("https://h.example/a?sv=1&sig=2: it failed", "https://h.example/a: it failed"),
        ("s3://shelf/a?.txt", "s3://shelf/a?.txt"),
        ("papers/a?b=c@d", "papers/a?b=c@d"),
    ],
)
def test_hiding_credentials(text, shown):
    assert hide_credentials(text) == shown


def test_a_query_tells_sources_apart_but_a_renewed_token_does_not():
    first, renewed, other = (
        Source.of_files(f"https://h.example/a.csv?id={n}&token={t}") for n, t in ("1a", "1b", "2a")
    )
    assert first == renewed != other
    assert (first.default_name, hide_credentials(first.location)) == ("a", first.location)
