"""Who is let in, and the command itself."""

import json
import mimetypes
import os
import queue
import socket
import subprocess
import sys
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPException
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from bs4 import BeautifulSoup

from mlexam.review.app import Site
from mlexam.review.server import opened_in_browser
from tests.review.classroom import TOKEN, graded
from tests.support import run

fetch = build_opener(ProxyHandler({})).open


def post(address, **values):
    return json.load(fetch(Request(address, json.dumps(values).encode(), {"Content-Type": "application/json"})))


def test_every_route_needs_the_token(typed, lecturer):
    user = lecturer(typed)
    for token in ("", "/é", f"/{TOKEN}x", f"/{TOKEN[:-1]}"):
        assert user.client.get(f"{token}/").status_code == 403
        assert user.client.get(f"{token}/students").status_code == 403
        assert user.client.get(f"{token}/static/review.js").status_code == 403
        assert user.client.post(f"{token}/undo", json={}).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example:8000"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8001"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
    ],
)
def test_other_hosts_and_pages_are_refused_even_with_the_token(typed, lecturer, headers, status):
    user = lecturer(typed)
    decide = f"/{TOKEN}/decide/{user.session.handle('01')}/1a"
    assert user.client.get(f"/{TOKEN}/students", headers=headers).status_code == status
    assert user.client.post(decide, json={"points": "0"}, headers=headers).status_code == status
    assert (typed / "overrides.csv").exists() == (status == 200)


def test_the_script_is_served_as_one_whatever_windowss_registry_says(typed, lecturer):
    mimetypes.add_type("text/plain", ".js")
    assert lecturer(typed).client.head(f"/{TOKEN}/static/review.js").mimetype == "text/javascript"


def test_each_run_has_its_own_token_and_listens_on_loopback(typed, serve):
    first, second = serve(typed), serve(typed)
    assert first.address.split("/")[3] != second.address.split("/")[3]
    assert first.http.socket.getsockname()[0] == "127.0.0.1"


def test_the_browser_is_not_given_the_token_on_its_command_line(tmp_path, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    with opened_in_browser("http://127.0.0.1:1/secret/", tmp_path):
        (path,) = tmp_path.iterdir()
        assert opened.get() == path.resolve().as_uri()
        assert "/secret/" in path.read_text()
        assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    assert not path.exists()


def test_the_command_refuses_a_folder_without_an_exam_and_a_port_in_use(typed):
    assert "holds no exam.json" in run("review", typed / "results").stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("review", typed, "--port", taken.getsockname()[1], "--no-browser")
    assert result.exit_code == 1
    assert "Leave out --port" in result.stderr


@contextmanager
def running_without_the_extra(folder):
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['cv2', 'pypdfium2', 'zxingcpp']));"
        "from mlexam.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "review", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.kill()


def test_without_the_scan_extra_scans_are_reviewed_and_decisions_outlive_the_process(scanned):
    with running_without_the_extra(scanned) as (address, _):
        origin, page = address.rsplit("/", 2)[0], BeautifulSoup(fetch(address), "html.parser")
        assert fetch(origin + page.select_one("img.crop")["src"]).read().startswith(b"\x89PNG")
        assert b"Set aside" in fetch(f"{address}pages").read()
        post(f"{address}sitter/spare-1", student="03")
        post(origin + page.form["action"], reading="0.7")
    assert {student: marks.points for student, marks in graded(scanned).items()} == {"01": 6, "03": 8}


def test_a_server_that_is_killed_under_five_markers_loses_no_acknowledged_decision(typed, lecturer):
    def mark(token, name, label):
        with suppress(OSError, HTTPException):
            for number in range(40):
                post(f"{origin}/{token}/decide/{handle}/{label}", points="1", reason=f"No. {number}")
                acknowledged.append((name, label, f"No. {number}"))
                if len(acknowledged) >= 23:
                    server.kill()

    user, acknowledged = lecturer(typed), []
    handle, labels = user.session.handle("01"), dict(zip("ABCDE", user.session.scheme.parts, strict=True))
    work = [(user.invite(name).token, name, label) for name, label in labels.items()]
    with running_without_the_extra(typed) as (address, server), ThreadPoolExecutor(5) as pool:
        origin = address.rsplit("/", 2)[0]
        list(pool.map(mark, *zip(*work, strict=True)))
    rows = lecturer(typed).session.script(handle).submission.rows
    assert len(acknowledged) >= 23
    assert set(acknowledged) <= {(row.signature.who, row.part, row.reason) for row in rows if row.signature}


def test_a_server_that_was_opened_to_the_network_takes_any_name_but_still_needs_a_link(typed):
    client = Site(lambda: {"": typed}).application(TOKEN, host="0.0.0.0").test_client()
    for token, status in [(TOKEN, 200), ("other", 403)]:
        assert client.get(f"/{token}/", headers={"Host": "office.example:8000"}).status_code == status
