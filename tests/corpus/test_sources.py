"""Downloads, against a server on this machine."""

import hashlib
import io
import random
import subprocess
import sys
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.config.data import Hosts, Source
from treewise.corpus import download
from treewise.corpus.sources import fetch, supplied_sha256

FILE, ARCHIVE = "/me/data/c0ffee/a b/x.txt", "/me/data/tar.gz/c0ffee"
CHECKSUM = hashlib.sha256(f"{hashlib.sha256(b'x').hexdigest()}  a b/x.txt\n".encode()).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """Gives a path's answers in turn, the last one ever after."""

    def do_GET(self):
        path = self.path.replace("%20", " ")
        self.server.asked.append(path)
        answers = self.server.answers.get(path, [404])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if callable(answer):
            answer(self)
        elif isinstance(answer, int):
            self.send_error(answer)
        elif answer == "silent":
            self.server.closing.wait()
        elif answer != "hang up":
            body = b"half" if answer in ("short", "stall") else answer
            self.send_response(200)
            self.send_header("Content-Length", str(len(body) if body is answer else 8))
            self.end_headers()
            self.wfile.write(body)
            if answer == "stall":
                self.server.closing.wait()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    monkeypatch.delenv("TREEWISE_MIRROR", raising=False)
    monkeypatch.delenv("TREEWISE_OFFLINE", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.asked, server.closing = {}, [], threading.Event()
        monkeypatch.setattr(time, "sleep", (pauses := []).append)
        server.pauses = pauses
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def get(server, tmp_path):
    hosts = Hosts(files=server.url, archives=f"{server.url}/")
    mirrors = [tmp_path / "absent", tmp_path / "mirror"]
    return lambda *sources: fetch(sources, tmp_path / "out" / "files", mirrors, hosts)


def repository(**fields):
    return Source(**{"repository": "me/data", "commit": "c0ffee", "paths": "a b/x.txt"} | fields)


def archive_of(files):
    """A member whose content is a string is a link."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"data-c0ffee/{name}")
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                archive.addfile(member)
            else:
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def contents(folder):
    files = (path for path in folder.rglob("*") if not path.is_dir())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("mishaps", [[], ["hang up", 503, 429]])
def test_a_download_is_retried_checked_and_shown(server, get, capsys, mishaps):
    server.answers[FILE] = [*mishaps, b"x"]
    fetched = get(repository(sha256=CHECKSUM))
    assert (contents(fetched.root), fetched.sha256) == ({"a b/x.txt": b"x"}, CHECKSUM)
    assert len(server.asked) == len(mishaps) + 1
    assert capsys.readouterr().err.count("trying again") == len(mishaps)


@pytest.mark.parametrize(
    ("answer", "kind", "message", "attempts"),
    [
        (404, UnavailableError, "status 404.*TREEWISE_MIRROR.*Ask me", 1),
        (503, UnavailableError, "status 503", download.ATTEMPTS),
        ("silent", UnavailableError, "stopped answering", None),
        ("stall", UnavailableError, "stopped answering", None),
        ("short", TreewiseError, "x.txt broke off", download.ATTEMPTS),
        (b"y", TreewiseError, f"x.txt: the files have the checksum .*, not {CHECKSUM}", 1),
    ],
)
def test_a_failure_leaves_nothing(
    server, get, tmp_path, monkeypatch, answer, kind, message, attempts
):
    if attempts is None:
        monkeypatch.setattr(download, "SILENCE_SECONDS", 0.05)
    server.answers[FILE] = [answer]
    with pytest.raises(TreewiseError, match=message) as raised:
        get(repository(sha256=CHECKSUM, obtain="Ask me."))
    assert raised.type is kind
    assert attempts in (None, len(server.asked))
    assert list((tmp_path / "out").iterdir()) == []


LARGE = random.Random(0).randbytes(300_000)


def test_a_download_that_breaks_off_begins_again(server, tmp_path):
    server.answers["/f"] = ["short", 503, LARGE]
    download.download(f"{server.url}/f", tmp_path / "f")
    assert (tmp_path / "f").read_bytes() == LARGE


@pytest.mark.parametrize("status", [429, 503])
def test_it_waits_as_long_as_the_server_asks(server, tmp_path, capsys, status):
    def busy(handler):
        handler.send_response(status)
        handler.send_header("Retry-After", "47")
        handler.end_headers()

    server.answers["/f"] = [busy, b"x"]
    download.download(f"{server.url}/f", tmp_path / "f")
    assert server.pauses == [47]
    assert f"HTTP status {status}; trying again in 47 s" in capsys.readouterr().err


def test_a_server_that_is_gone_is_given_up_early(server, get, capsys):
    server.shutdown()
    server.socket.close()
    with pytest.raises(UnavailableError, match="cannot be reached"):
        get(repository())
    assert capsys.readouterr().err.count("trying again") == 1


def test_a_terminal_gets_a_bar(server, tmp_path, monkeypatch, capsys):
    server.answers["/f"] = [b"four"]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    download.download(f"{server.url}/f", tmp_path / "f")
    assert "100%" in capsys.readouterr().err


def test_offline_asks_no_server(server, get, monkeypatch):
    monkeypatch.setenv("TREEWISE_OFFLINE", "1")
    with pytest.raises(UnavailableError, match="TREEWISE_OFFLINE"):
        get(repository())
    assert server.asked == []


def test_only_what_no_mirror_has_is_downloaded(server, get, tmp_path):
    put(tmp_path / f"mirror{FILE}", b"x")
    put(tmp_path / "mirror/words.zip", b"w")
    server.answers["/me/data/c0ffee/y"] = [b"y"]
    words = Source(url=f"{server.url}/deep/words.zip?download=1")
    fetched = get(repository(paths=["a b/x.txt", "y"]), words)
    assert contents(fetched.root) == {"a b/x.txt": b"x", "y": b"y", "words.zip": b"w"}
    assert server.asked == ["/me/data/c0ffee/y"]
    assert fetched.sha256 == supplied_sha256(Source(folder=str(fetched.root)))


def test_the_variable_replaces_the_mirrors(get, tmp_path, monkeypatch):
    put(tmp_path / f"mirror{FILE}", b"listed")
    put(tmp_path / f"other{FILE}", b"x")
    monkeypatch.setenv("TREEWISE_MIRROR", str(tmp_path / "other"))
    assert get(repository()).sha256 == CHECKSUM


@pytest.mark.parametrize("pattern", ["*/*.txt", "**/[w-y].txt", "a b/x.txt"])
def test_only_the_wanted_files_of_an_archive_count(server, get, tmp_path, pattern):
    source = repository(archive=True, paths=pattern, sha256=CHECKSUM)
    others = {"a b/c/z.txt": b"z", "README": b"r", "a b/y.txt": "../README"}
    server.answers[ARCHIVE] = [archive_of({"a b/x.txt": b"x"} | others)]
    assert contents(get(source).root) == {"a b/x.txt": b"x"}
    put(tmp_path / "mirror/me/data/c0ffee.tar.gz", archive_of({"a b/x.txt": b"x"}))
    assert contents(get(source).root) == {"a b/x.txt": b"x"}
    assert server.asked == [ARCHIVE]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (archive_of({"x.txt": bytes(range(256)) * 9})[:200], "truncated or damaged"),
        (b"<html>", "truncated or damaged"),
        (archive_of({"x.csv": b"x"}), r"has no \*\*/\*.txt"),
        (archive_of({"../x.txt": b"x"}), "no file inside"),
    ],
    ids=["truncated", "no archive", "incomplete", "escaping"],
)
def test_a_bad_archive_is_an_error_not_a_gap(get, tmp_path, content, message):
    put(tmp_path / "mirror/me/data/c0ffee.tar.gz", content)
    with pytest.raises(TreewiseError, match=f"c0ffee.tar.gz: .*{message}") as raised:
        get(repository(archive=True, paths="**/*.txt"))
    assert raised.type is TreewiseError
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize("paths", [[], ["*/*.txt"]])
def test_a_supplied_folder_is_read_in_place_once_it_turns_up(get, tmp_path, paths):
    folder = tmp_path / "mine"
    source = Source(folder=str(folder), paths=paths, obtain="Buy it.")
    for _ in ("absent", "without the files"):
        assert supplied_sha256(source) is None
        with pytest.raises(UnavailableError, match=r"Buy it. Put the files in .*mine"):
            get(source)
        put(folder / "a b/._x.txt", b"left by macOS")
    put(folder / "a b/x.txt", b"x")
    assert get(source).root == folder
    assert get(source).sha256 == supplied_sha256(source) == CHECKSUM
    put(folder / "a b/x.txt", b"changed")
    assert supplied_sha256(source) != CHECKSUM
    with pytest.raises(TreewiseError, match="checksum"):
        get(source.model_copy(update={"sha256": CHECKSUM}))
    with pytest.raises(TreewiseError, match="cannot be combined"):
        get(source, repository())


def test_the_workflow_can_import_it_without_the_network_stack():
    code = "import sys, treewise.corpus.sources; sys.exit('requests' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
