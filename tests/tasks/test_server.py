"""The servers that kpipe starts: who may use them, and what they leave alone."""

import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import httpx
import psutil
import pytest
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_DATABASE_CONNECTION_URL,
    PREFECT_HOME,
    temporary_settings,
)
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from kpipe.errors import InputError
from kpipe.tasks import server_files
from kpipe.tasks.server import start_server
from tests import samples

FOREIGN = "http://127.0.0.1:1"


@pytest.fixture
def api(run):
    credential = os.environ["PREFECT_API_AUTH_STRING"]
    url = os.environ["PREFECT_API_URL"]
    with httpx.Client(base_url=url, auth=tuple(credential.split(":")), trust_env=False) as client:
        yield client


@pytest.fixture
def home(tmp_path):
    (folder := tmp_path / "home").mkdir()
    default = f"sqlite+aiosqlite:///{folder}/prefect.db"
    with temporary_settings(
        {PREFECT_HOME: folder, PREFECT_API_DATABASE_CONNECTION_URL: default, PREFECT_API_AUTH_STRING: ""}
    ):
        yield folder


def write_database(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path.read_bytes()


NEWER = "CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('from_the_future');"


def test_a_request_needs_the_credential(api):
    assert api.post("flows/filter").status_code == 200
    for path in ("flows/filter", "events", "events/filter", "deployments/"):
        assert api.post(path, auth=None).status_code == 401
        assert api.post(path, auth=("kpipe", "")).status_code == 401


def test_a_foreign_page_is_refused_even_with_the_credential(api):
    for method in ("OPTIONS", "POST"):
        headers = {"Origin": FOREIGN, "Access-Control-Request-Method": "POST"}
        response = api.request(method, "flows/filter", headers=headers)
        assert (response.status_code, response.headers.get("access-control-allow-origin")) == (403, None)
    assert api.post("flows/filter", headers={"Origin": f"http://localhost:{api.base_url.port}"}).is_success


@pytest.mark.parametrize("path", ["events/in", "events/out", "logs/out", "task_runs/subscriptions/scheduled"])
def test_a_websocket_needs_the_credential_and_no_foreign_origin(api, path):
    def sign_in(token, **options):
        with connect(str(api.base_url.copy_with(scheme="ws").join(path)), proxy=None, **options) as socket:
            socket.send(f'{{"type": "auth", "token": "{token}"}}')
            return socket.recv(10)

    credential = os.environ["PREFECT_API_AUTH_STRING"]
    assert "auth_success" in sign_in(credential, subprotocols=["prefect"])
    with pytest.raises(ConnectionClosed):
        sign_in("", subprotocols=["prefect"])
    with pytest.raises(InvalidStatus):
        sign_in("")
    with pytest.raises(InvalidStatus):
        sign_in(credential, subprotocols=["prefect"], origin=FOREIGN)


def test_the_credential_is_on_no_command_line(run):
    commands = [" ".join(child.cmdline()) for child in psutil.Process().children(recursive=True)]
    assert any("server_process" in command for command in commands)
    assert not any(os.environ["PREFECT_API_AUTH_STRING"] in command for command in commands)


def test_a_wrong_credential_for_the_users_server_is_a_clear_error(run):
    with temporary_settings({PREFECT_API_AUTH_STRING: "a:b"}), pytest.raises(InputError, match="AUTH_STRING"):
        run("train-tagger")


def test_the_credential_lasts_until_it_is_empty_or_others_could_read_it(home):
    first = (path := server_files.credential_file()).read_text()
    assert server_files.credential_file().read_text() == first
    path.chmod(0o644)
    assert server_files.credential_file().read_text() != first
    path.write_text("")
    assert len(server_files.credential_file().read_text()) > 40
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]


def test_the_users_own_credential_comes_first(home):
    assert server_files.users_credential() is None
    with temporary_settings({PREFECT_API_AUTH_STRING: "me:secret"}):
        assert server_files.users_credential() == "me:secret"


@pytest.mark.parametrize(("pool", "is_copied"), [("kpipe", True), ("theirs", False)])
def test_up_begins_with_a_copy_of_a_default_database_that_has_its_deployments(home, pool, is_copied):
    script = f"CREATE TABLE work_pool (name); INSERT INTO work_pool VALUES ('{pool}');"
    before = write_database(home / "prefect.db", script)
    assert server_files.lasting_database("kpipe").endswith("/kpipe/up.db")
    assert (home / "kpipe" / "up.db").exists() == is_copied
    assert (home / "prefect.db").read_bytes() == before


def test_a_database_that_the_user_names_is_for_up_alone(home):
    with temporary_settings(
        {PREFECT_API_DATABASE_CONNECTION_URL: (named := f"sqlite+aiosqlite:///{home}/my.db")}
    ):
        assert server_files.lasting_database("kpipe") == named != server_files.temporary_database()


def test_a_database_of_a_newer_prefect_is_named(home, capfd):
    write_database(home / "new.db", NEWER)
    with pytest.raises(ConnectionError, match=f"{home}/new.db. If a newer Prefect"):
        start_server(f"sqlite+aiosqlite:///{home}/new.db")
    errors = capfd.readouterr().err
    assert "from_the_future" in errors
    assert "Traceback" not in errors


AS_A_FUNCTION = """
import httpx, sys
from prefect.settings import get_current_settings
from kpipe.flows.label_documents import label_documents

def check(*_):
    url = get_current_settings().api.url
    print("no credential:", httpx.post(f"{url}/flows/filter", trust_env=False).status_code)

label_documents.with_options(on_completion=[check])(sys.argv[1], corpus="docs", encoder=sys.argv[2])
"""


def test_a_flow_called_as_a_function_gets_a_private_server_past_a_proxy(home, serve, encoder, sql, tmp_path):
    before = write_database(home / "prefect.db", NEWER)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_API_")}
    dataset = samples.write_dataset(tmp_path / "docs.jsonl")
    proxied = []
    with serve(lambda request: proxied.append(request.path) or (502, {}, b"")) as proxy:
        environment |= {"PREFECT_HOME": str(home), "HTTP_PROXY": proxy, "http_proxy": proxy, "no_proxy": ""}
        done = subprocess.run(
            [sys.executable, "-c", AS_A_FUNCTION, dataset, encoder],
            env=environment,
            capture_output=True,
            text=True,
        )
    assert (done.returncode, done.stdout, proxied) == (0, "no credential: 401\n", []), done.stderr
    assert sql("SELECT flow, state FROM runs") == [("label-documents", "completed")]
    assert (home / "prefect.db").read_bytes() == before
    (own,) = (home / "kpipe").glob("runs-*.db")
    with closing(sqlite3.connect(own)) as database:  # tasks report through a websocket
        assert database.execute("SELECT count(*) > 0 FROM task_run").fetchone() == (1,)
