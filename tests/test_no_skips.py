import os
import subprocess
import sys
from pathlib import Path

SKIPPING = """
import pytest

@pytest.fixture
def missing():
    pytest.skip("no model")

def test_fixture(missing): ...

def test_body():
    pytest.skip("no data")

@pytest.mark.xfail
def test_expected():
    assert False

def test_sound(): ...
"""


def test_every_kind_of_skip_fails(write, tmp_path):
    write("test_some.py", SKIPPING)
    write("test_module.py", "import pytest\npytest.importorskip('no_such_module')")
    settings = {"PYTHONPATH": str(Path(__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.no_skips", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "2 failed, 1 passed, 2 errors" in result.stdout
    assert "no model" in result.stdout
