"""The source keeps to the boundaries that docs/design.md draws."""

import re

import pytest

# What each folder may include, besides itself and model/.
MAY_INCLUDE = {
    "kernel": "",
    "array": "kernel",
    "dataset": "array kernel",
    "formats": "array dataset kernel",
    "options": "dataset formats/read_options.h kernel",
    "adapt": "array dataset formats kernel options",
    "plan": "adapt/pair.h dataset kernel options",
    "execute": "array dataset kernel options plan",
    "judge": "adapt/pair.h array dataset execute/measurement.h kernel options plan",
    "engine": "adapt array dataset execute judge kernel options plan",
    "report": "",
    "model": "",
}

FORMAT = r"(?i)grib|netcdf|hdf5|fortran|numpy|\bnp[yz]\b|safetensors|pytorch|mitgcm|(\.|->)format\b"
# Anything but a comparison with one of them.
PASS = r"(?<![=!<>]= )(?<![<>] )Verdict::(identical|close)|judge/verdict\.h|Verdict\s*[{(]"
READING_A_REASON = r"reason(\(\))?(\.(r?find\w*|starts_with|ends_with|substr|compare)\(|\[)"
COLLECTIVE = r"check_agreement|\b(from_root|merge_at_root|distribute)\(communicator|hand_out"


@pytest.fixture(scope="module")
def code(root):
    """The C++ files by their paths below src/, without comments."""
    files = [path for path in (root / "src").rglob("*") if path.suffix in (".h", ".cpp", ".cu")]
    return {str(p.relative_to(root / "src")): re.sub(r"//.*", "", p.read_text()) for p in files}


def folders_with(code, pattern):
    return {path.split("/")[0] for path, text in code.items() if re.search(pattern, text)}


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_a_folder_includes_only_what_it_may_know(code, folder):
    allowed = (folder, "model", "repdiff", *MAY_INCLUDE[folder].split())
    included = {
        (path, header)
        for path, text in code.items()
        if path.startswith(f"{folder}/")
        for header in re.findall(r'#include "(.*)"', text)
    }
    assert included
    assert [(path, header) for path, header in included if not header.startswith(allowed)] == []


def test_only_the_judge_says_pass(code):
    assert folders_with(code, PASS) == {"judge"}


def test_no_code_reads_the_text_of_a_reason(code):
    assert re.search(READING_A_REASON, 'again.reason.ends_with("relative")')
    assert folders_with(code, READING_A_REASON) == set()


def test_the_later_stages_name_no_format(code):
    naming = folders_with(code, FORMAT)
    assert "formats" in naming
    assert not naming & {"array", "plan", "execute", "judge", "report"}


def test_ranks_meet_only_in_the_executor_and_the_driver(code):
    assert folders_with(code, COLLECTIVE) == {"execute", "mpi", "driver"}


def test_the_design_page_lists_each_folder_and_only_files_that_exist(root):
    page = (root / "docs/design.md").read_text()
    folders = {path.name for path in (root / "src").iterdir() if path.is_dir()}
    assert set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)) == folders
    files = re.findall(r"\b\w+(?:/[\w-]+)+\.(?:h|cpp|py|cmake)\b", page)
    assert files
    assert [f for f in files if not (root / "src" / f).exists() and not (root / f).exists()] == []
