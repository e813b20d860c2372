import pytest

from mlexam.files.answers import read_scripts


@pytest.fixture
def labels():
    return ["1a", "1b", "2a", "2b", "3a", "12c", "12aa"]


@pytest.fixture
def read(tmp_path, labels):
    """Saves text or bytes as a file, and reads the scripts in it."""

    def read(content, name="answers.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_scripts([tmp_path / name], labels)

    return read
