import os
import shutil

import pytest


def _program(purpose, *names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"needs {purpose}: {names[0]} is not on PATH")
    return found


@pytest.fixture(scope="session")
def pdflatex():
    return _program("TeX", "pdflatex")


@pytest.fixture(scope="session")
def chromium():
    return _program("a browser", "chromium", "chromium-browser", "google-chrome")
