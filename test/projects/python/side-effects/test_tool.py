import subprocess
import sys

import pytest
from tool import countdown, open_store


@pytest.fixture(scope="session")
def rows():
    return open_store()["rows"]


def test_counts_down(rows):
    countdown(3)


def test_prints():
    assert subprocess.check_output([sys.executable, "tool.py", "4"], env={}) == b"8\n"
