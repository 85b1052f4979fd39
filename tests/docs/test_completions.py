"""The shells' completions, the manual page and the docs list the options that the program has."""

import os
import re
import shutil
import subprocess

import pytest

OPTION = r"--[a-z][a-z-]+"
COMMANDS = [[], ["stats"], ["calibrate"], ["fingerprint"]]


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


def options(repdiff, *commands):
    """Each option in the help of these commands, with its placeholder."""
    text = "".join(repdiff(*command, "--help").stdout for command in commands)
    return dict(re.findall(rf"^  (?:-\w,)?({OPTION}) (\S*)", text, re.MULTILINE))


@pytest.mark.parametrize("command", COMMANDS)
def test_bash_is_in_step_with_the_help(repdiff, bash, tmp_path, command):
    listed = options(repdiff, command)
    assert bash(*command, "--") == set(listed)
    (tmp_path / "file").touch()
    paths = ("", "FILE", "FILE.nc", "RUN")
    for option, placeholder in listed.items():
        assert ("file" in bash(*command, option, "")) == (placeholder in paths), option


@pytest.mark.parametrize("command", COMMANDS)
def test_zsh_is_in_step_with_the_help(repdiff, zsh, command):
    offered = dict(re.findall(rf"({OPTION})(=?)\[", zsh(*command, "--")))
    listed = options(repdiff, command)
    assert offered == {option: "=" if value else "" for option, value in listed.items()}


@pytest.mark.parametrize("command", [[], ["stats"]])
def test_both_offer_every_format(repdiff, bash, zsh, command):
    described = re.search(r":format:\((.*)\)", zsh(*command, "--"))[1]
    assert bash(*command, "--format", "") == set(described.split()) == formats(repdiff, command)


def test_the_manual_page_has_every_option_and_no_other(repdiff, root):
    manual = (root / "man/repdiff.1").read_text().replace("\\-", "-")
    assert set(re.findall(OPTION, manual)) == set(options(repdiff, *COMMANDS))


def test_the_usage_page_mentions_every_option(repdiff, root):
    mentioned = set(re.findall(OPTION, (root / "docs/usage.md").read_text()))
    assert set(options(repdiff, *COMMANDS)) - mentioned == set()


@pytest.mark.parametrize(("header", "place"), [("", "top"), ("[[rule]]", "rule")])
def test_the_documented_policy_keys_are_those_that_are_read(repdiff, root, tmp_path, header, place):
    def refusal(key):
        (tmp_path / "p.toml").write_text(f"{header}\n{key} = 1979-05-27")
        return repdiff("a", "b", "--policy", "p.toml", cwd=tmp_path).stderr

    rows = re.findall(r"^\| (`.*?) \| (.*?) \|", (root / "docs/runs.md").read_text(), re.MULTILINE)
    documented = {
        key for keys, places in rows if place in places.split(", ") for key in keys.split("`")[1::2]
    }
    keys = set(refusal("unknown").split("these are: ")[1].strip().split(", ")) - {"rule", "file"}
    assert keys == documented
    assert [key for key in keys if f"p.toml:2: {key} must be" not in refusal(key)] == []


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
