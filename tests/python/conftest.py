import tempfile

import pytest


@pytest.fixture(autouse=True)
def scratch(repdiff, monkeypatch, tmp_path_factory):
    """Has the package call the program under test, and checks that it leaves no files behind."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("REPDIFF", repdiff.path)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert not list(folder.glob("repdiff-*"))
