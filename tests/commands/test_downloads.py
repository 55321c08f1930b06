"""URLs: logins, busy servers, and what may not reach the outputs. Every server is the test's own."""

import base64
import gzip
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

QUICK = "--set=model.kind=persistence"


@pytest.fixture
def serve():
    """Starts a server whose `answer(request)` gives a status, headers and a body. Returns its port."""
    servers = []

    def start(answer, tls=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = answer(self)
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(body)

            def do_HEAD(self):
                self.do_GET()

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            servers[-1].socket = tls.wrap_socket(servers[-1].socket, server_side=True)
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,)).start()
        return servers[-1].server_port

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def table(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NETRC", raising=False)
    for name, value in {"HOME": tmp_path, "XDG_CACHE_HOME": tmp_path / "cache", "no_proxy": "*"}.items():
        monkeypatch.setenv(name, str(value))
    return (data / "rain.csv").read_bytes()


def logged_in(request, password):
    return request.headers["Authorization"] == "Basic " + base64.b64encode(f"ana:{password}".encode()).decode()


def test_no_output_holds_a_password_or_a_query(cli, serve, table, tmp_path):
    port = serve(lambda ask: (200, {}, table) if logged_in(ask, "hunter2") and "sesame" in ask.path else (401, {}, b""))
    url = f"http://ana:hunter2@127.0.0.1:{port}/rain.csv?key=sesame.v1"
    results = [cli("run", url, QUICK)]
    run = tmp_path / "out/rain"
    results.append(cli("forecast", run / "model.nc", url, "--out", "out/f.nc"))
    results.append(cli("update", run / "model.nc", url, "--out", "out/m.nc"))
    results.append(cli("verify", run / "hindcast.nc", url, "--out", "out/scores"))
    results.append(cli("inspect", url))
    results.append(cli("run", url.replace("hunter2", "hunter2x"), status=3, says=".netrc"))
    results.append(cli("run", url.replace("hunter2", "hunter2/x"), status=3, says="cannot download"))
    texts = [(result.stdout + result.stderr).encode() for result in results]
    texts += [bytes(path) + (path.read_bytes() if path.is_file() else b"") for path in tmp_path.rglob("*")]
    assert not [text[:200] for text in texts if b"hunter2" in text or b"sesame" in text]

    cli("run", run / "recipe.toml", "--out", "again", status=2, says="--set target.files=URL")
    cli("forecast", run / "model.nc", "--out", "f.nc", status=2, says="--set target.files=URL")
    cli("run", run / "recipe.toml", "--out", "again", f"--set=target.files={url}")


def test_a_redirect_cannot_leave_https_or_http(cli, serve, table, tmp_path, monkeypatch):
    request = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert"
    )
    subprocess.run(["openssl", *request.split()], check=True, capture_output=True)
    monkeypatch.setenv("CURL_CA_BUNDLE", str(tmp_path / "cert"))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert", "key")

    def answer(ask):
        scheme = ask.path.split("/")[1]
        places = {"http": plain, "https": secure, "ftp": plain.replace("http", "ftp")}
        return (302, {"Location": places[scheme] + "/rain.csv"}, b"") if scheme in places else (200, {}, table)

    plain, secure = f"http://127.0.0.1:{serve(answer)}", f"https://127.0.0.1:{serve(answer, tls)}"
    for url in (f"{plain}/http", f"{plain}/https", f"{secure}/https"):
        cli("inspect", f"{url}/rain.csv")
    cli("inspect", f"{secure}/http/rain.csv", status=3, says='Protocol "http"')
    cli("inspect", f"{plain}/ftp/rain.csv", status=3, says='Protocol "ftp"')


def test_a_login_by_redirect_takes_netrc_and_cookies(cli, serve, table, tmp_path):
    """As NASA's Earthdata: the archive sends its client to a login server, which sends it back with a code."""
    logins, seen_by_archive = [], []

    def login(ask):
        logins.append(ask.path)
        back = {"Location": f"http://127.0.0.1:{archive_port}/return{ask.path}"}
        return (302, back, b"") if logged_in(ask, "hunter2") else (401, {"WWW-Authenticate": "Basic"}, b"")

    def archive(ask):
        seen_by_archive.append(ask.headers["Authorization"])
        if ask.path.startswith("/return"):
            return 302, {"Location": ask.path.removeprefix("/return"), "Set-Cookie": "session=1; Path=/"}, b""
        if ask.headers["Cookie"] == "session=1":
            return 200, {}, table
        return 302, {"Location": f"http://localhost:{login_port}{ask.path}"}, b""

    login_port, archive_port = serve(login), serve(archive)
    urls = [f"http://127.0.0.1:{archive_port}/{name}.csv" for name in "ab"]
    cli("run", *urls, QUICK, status=3, says=".netrc")
    (tmp_path / ".netrc").write_text("machine localhost login ana password hunter2\n")
    logins.clear()
    cli("run", *urls, QUICK)
    assert logins == ["/a.csv"]
    assert set(seen_by_archive) == {None}


def test_a_busy_server_is_asked_again(cli, serve, table):
    answers = [(429, {"Retry-After": 1}, b"later"), (503, {}, b"later"), (200, {}, table)]
    cli("run", f"http://127.0.0.1:{serve(lambda _: answers.pop(0))}/rain.csv", QUICK, says="busy (status 429)")
    assert not answers


def test_a_compressed_reply_is_unpacked_and_cached(cli, serve, table, tmp_path):
    asked = []

    def answer(ask):
        asked.append(ask.command)
        assert "gzip" in ask.headers["Accept-Encoding"]
        return 200, {"Content-Encoding": "gzip", "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}, gzip.compress(table)

    url = f"http://127.0.0.1:{serve(answer)}/rain.csv"
    for _ in range(2):
        cli("run", url, QUICK)
    assert asked == ["GET", "HEAD"]
    assert [path.read_bytes() for path in tmp_path.glob("cache/eofcast/*/rain.csv")] == [table]


def test_two_runs_download_one_url_at_once_without_locks(cli, serve, table, tmp_path, faulty):
    both = threading.Barrier(2, timeout=60)

    def answer(_):
        both.wait()
        return 200, {}, table

    url = f"http://127.0.0.1:{serve(answer)}/rain.csv"
    runs = [cli.start("run", url, QUICK, "--out", name, env=faulty(FLOCK_ERROR=38)) for name in "ab"]
    assert [(run.communicate()[1], run.returncode)[1] for run in runs] == [0, 0]
    (folder,) = tmp_path.glob("cache/eofcast/*")
    assert sorted(os.listdir(folder)) == [".version", "rain.csv"]
