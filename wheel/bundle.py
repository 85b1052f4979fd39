"""Adds to an unpacked wheel the libraries that it needs, their licences, and ecCodes' data.

auditwheel would put the libraries in site-packages, whose path from bin/ depends on Python's
version, and so would have to start the program from a Python script.
"""

import argparse
import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

COMPILED_IN = {"libhwy", "nlohmann_json", "tomlplusplus"}
GLIBC = re.compile(
    r"(libc|libdl|libm|libmvec|libpthread|libresolv|librt|libutil)\.so\.\d+|ld-linux.*"
)


def patchelf(*arguments: str | Path) -> str:
    return subprocess.check_output(["patchelf", *arguments], text=True)


def needed_by(binary: Path) -> set[str]:
    """The libraries that it links, other than glibc's."""
    return {
        name for name in patchelf("--print-needed", binary).split() if not GLIBC.fullmatch(name)
    }


def copy_libraries(binaries: list[Path], source: Path, folder: Path) -> list[Path]:
    """Copies all that the binaries need, directly or not, and returns the originals."""
    originals = []
    pending = list(binaries)
    while pending:
        for name in needed_by(pending.pop()):
            if not (folder / name).exists():
                originals.append((source / name).resolve(strict=True))
                subprocess.check_call(
                    ["strip", "--strip-debug", "-o", folder / name, originals[-1]]
                )
                pending.append(folder / name)
    return originals


def set_search_path(binary: Path, path: str) -> None:
    # The library that `calibrate --run` preloads must not lead the user's program to ours.
    patchelf("--remove-rpath", binary)
    if needed_by(binary):
        # Unlike a RUNPATH, this comes before LD_LIBRARY_PATH, where clusters have other versions.
        patchelf("--force-rpath", "--set-rpath", path, binary)


def licence_files(package: dict[str, Any], environment: Path) -> dict[str, Path]:
    recipe = Path(package["link"]["source"], "info/licenses")
    found = {str(file.relative_to(recipe)): file for file in recipe.rglob("*") if file.is_file()}
    # GCC's libraries install theirs instead.
    for name in package["files"]:
        if name.startswith("share/licenses/"):
            found[Path(name).name] = environment / name
    if not found:
        raise SystemExit(f"{recipe} holds no licence; remove build-wheel and try again")
    return found


def copy_licences(environment: Path, libraries: list[Path], folder: Path) -> None:
    """Those of the packages that own the libraries, with a list of their versions."""
    records = [json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json")]
    packages = {package["name"]: package for package in records}
    owners = {
        environment / file: package["name"] for package in records for file in package["files"]
    }
    index = "These are conda-forge's builds. Its recipe for each names the source.\n\n"
    for name in sorted(COMPILED_IN | {owners[library] for library in libraries}):
        package = packages[name]
        for relative, file in licence_files(package, environment).items():
            (folder / name / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder / name / relative)
        index += f"{name} {package['version']} {package['build']}: {package['license']}\n"
    (folder / "README.txt").write_text(index)
    # GCC's packages lack the licence that their exception amends, and patchelf has the same.
    shutil.copy(licence_files(packages["patchelf"], environment)["COPYING"], folder / "GPL-3.0.txt")


def copy_eccodes_data(source: Path, folder: Path) -> None:
    # BUFR is not read, and has two files in three.
    shutil.copytree(
        source / "definitions", folder / "definitions", ignore=shutil.ignore_patterns("bufr")
    )
    (folder / "samples").mkdir()
    shutil.copy(source / "samples/GRIB2.tmpl", folder / "samples")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, help="the conda environment that built it")
    parser.add_argument("wheel", type=Path, help="the unpacked wheel")
    arguments = parser.parse_args()
    environment = arguments.environment.resolve()
    [prefix] = arguments.wheel.glob("*.data/data")
    [information] = arguments.wheel.glob("*.dist-info")
    program, folder = prefix / "bin/repdiff", prefix / "lib/repdiff"

    libraries = copy_libraries([program, *folder.iterdir()], environment / "lib", folder)
    set_search_path(program, "$ORIGIN/../lib/repdiff")
    for library in folder.iterdir():
        set_search_path(library, "$ORIGIN")
    copy_licences(environment, libraries, information / "licenses/bundled")
    copy_eccodes_data(environment / "share/eccodes", folder / "eccodes")


if __name__ == "__main__":
    main()
