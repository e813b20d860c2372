import shutil
import threading

import pytest

from mlexam import generate, grade
from mlexam.review.app import Site, create_app
from mlexam.review.server import listen
from mlexam.review.session import ReviewSession
from tests.review.classroom import ANSWERS, EXAM, ROSTER, TOKEN, Lecturer, scan_class
from tests.support import write


@pytest.fixture(scope="session")
def printed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("printed")
    generate(write(folder / "exam.toml", EXAM), folder, roster=write(folder / "roster.csv", ROSTER), spares=1, jobs=1)
    return folder


@pytest.fixture
def empty(printed, tmp_path):
    """The exam, with no answers yet."""
    shutil.copy(printed / "exam.json", tmp_path)
    return tmp_path


@pytest.fixture
def typed(empty):
    grade(empty, write(empty / "answers.csv", ANSWERS), reports=False)
    return empty


@pytest.fixture(scope="session")
def _scanned(printed, tmp_path_factory):
    return scan_class(printed, tmp_path_factory.mktemp("scanned"))


@pytest.fixture
def scanned(_scanned, tmp_path):
    return shutil.copytree(_scanned, tmp_path / "exam")


@pytest.fixture
def lecturer():
    def start(folder):
        session = ReviewSession(folder)
        return Lecturer(session, create_app(session, TOKEN).test_client())

    return start


@pytest.fixture
def serve():
    """Starts a real server on a folder."""
    servers = []

    def start(folder):
        servers.append(listen(Site.of(ReviewSession(folder))))
        threading.Thread(target=servers[-1].run).start()
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
