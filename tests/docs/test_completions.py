"""The shells' completions offer what --help lists."""

import os
import re
import shutil
import subprocess

import pytest

OPTION = r"--[a-z][a-z-]+"


@pytest.fixture
def bash(repdiff, root, tmp_path):
    def complete(*words):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _repdiff "$1"
                    for word in "${COMPREPLY[@]}"; do echo "$word"; done"""
        command = ["bash", "-c", script, root / "completions/repdiff.bash", repdiff.path, *words]
        return set(subprocess.check_output(command, cwd=tmp_path, text=True).splitlines())

    return complete


@pytest.fixture
def zsh(root):
    """The arguments of _arguments, which outside a terminal is all that can be seen."""
    if not shutil.which("zsh"):
        pytest.skip("zsh is not installed")

    def describe(*words):
        script = """_arguments() { print -rl -- "$@" }; words=(repdiff "$@"); CURRENT=$#words
                    () { source $SCRIPT }"""
        environment = os.environ | {"SCRIPT": str(root / "completions/_repdiff")}
        command = ["zsh", "-fc", script, "zsh", *words]
        return subprocess.check_output(command, env=environment, text=True)

    return describe


def formats(repdiff, command):
    listed = re.search(r"--format F\s+((?:\w+,\s+)*\w+)", repdiff(*command, "--help").stdout)[1]
    return set(re.findall(r"\w+", listed))


@pytest.mark.parametrize("command", [[], ["stats"]])
def test_bash_is_in_step_with_the_help(repdiff, bash, command):
    assert bash(*command, "--") == set(re.findall(OPTION, repdiff(*command, "--help").stdout))
    assert bash(*command, "--format", "") == formats(repdiff, command)


@pytest.mark.parametrize("command", [[], ["stats"]])
def test_zsh_is_in_step_with_the_help(repdiff, zsh, command):
    described = zsh(*command, "--")
    offered = re.findall(rf"({OPTION})=?\[", described)
    assert set(offered) == set(re.findall(OPTION, repdiff(*command, "--help").stdout))
    assert set(re.search(r":format:\((.*)\)", described)[1].split()) == formats(repdiff, command)


def test_both_offer_the_options_of_calibrate(repdiff, bash, zsh):
    listed = set(re.findall(OPTION, repdiff("calibrate", "--help").stdout))
    assert bash("calibrate", "--") == listed
    assert set(re.findall(rf"({OPTION})=?\[", zsh("calibrate", "--"))) == listed


def test_bash_completes_values_and_files(repdiff, bash, tmp_path):
    (tmp_path / "state one.nc").touch()
    assert bash("sta") == {"stats", "state one.nc"}
    assert bash("a.nc", "state\\ o") == bash("--policy", "") == {"state one.nc"}
    assert bash("--atol", "") == set()
    assert bash("--format", "=", "js") == {"json"}
    assert bash("--simd", "") == {"list", *repdiff("--simd", "list").stdout.split()}


def test_the_program_takes_every_type_offered(repdiff, bash, zsh, tmp_path):
    types = bash("--dtype", "")
    assert types == set(re.search(r":type:\((.*)\)", zsh(""))[1].split())
    (tmp_path / "raw").write_bytes(bytes(16))
    assert {
        t for t in types if repdiff("stats", "--dtype", t, tmp_path / "raw").returncode
    } == set()
