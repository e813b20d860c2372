import os
import shutil

import pytest

from mlexam.parallel import collect_garbage_seldom

collect_garbage_seldom()


def _program(purpose, *names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        pytest.skip(f"needs {purpose}: {names[0]} is not on PATH")
    return found


@pytest.fixture(scope="session")
def pdflatex():
    return _program("TeX", "pdflatex")


@pytest.fixture(scope="session")
def chromium():
    return _program("a browser", "chromium", "chromium-browser", "google-chrome")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"nothing may be skipped in CI: {report.longrepr}"
    return report
