"""Writers for the tests that nothing passes unread, or by a guess."""

import subprocess

import pytest


@pytest.fixture
def cdl(tmp_path):
    """Has ncgen write a file for each text."""

    def files(*texts, kind="nc4"):
        paths = [tmp_path / f"{name}.nc" for name in "ab"[: len(texts)]]
        for path, text in zip(paths, texts, strict=True):
            command = ["ncgen", "-k", kind, "-o", path]
            subprocess.run(command, input=f"netcdf x {{ {text} }}", text=True, check=True)
        return paths

    return files
