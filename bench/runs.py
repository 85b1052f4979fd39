"""Times a third run and --truth beside a second comparison, and prints a Markdown table."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import writers as w
from ranks import best_of, deflated


def write_raw(folder: Path) -> dict[str, Path]:
    files = {name: folder / f"{name}.f32" for name in "abc"} | {"truth": folder / "truth.f64"}
    for step in range(64):
        truth = w.weather(step, (1024, 1024))
        a, b = w.last_bits("f4")(truth, step)
        values = {"a": a, "b": b, "c": w.last_bits("f4")(truth, step + 1)[1], "truth": truth}
        for name, path in files.items():
            with open(path, "ab") as file:
                file.write(values[name].tobytes())
    return files


def write_deflated(folder: Path) -> dict[str, Path]:
    files = {name: folder / f"{name}.nc" for name in ("a", "b", "c", "truth")}
    deflated(24)([files["a"], files["b"]], 1)

    def others(field: w.Array, step: int) -> w.Pair:
        return w.last_bits("f4")(field, step + 1)[1], w.last_bits("f4")(field, step + 2)[1]

    deflated(24, others)([files["c"], files["truth"]], 1)
    return files


def rows(repdiff: str, name: str, files: dict[str, Path], runs: int) -> None:
    def ms(*arguments: Path | str) -> float:
        return 1000 * best_of(runs, [repdiff, *map(str, arguments)])[0]

    a, b, c, truth = files.values()
    twin = Path(shutil.copy(b, b.with_stem("twin")))
    os.sync()
    first = ms(a, b)
    for what, more, second in [
        ("a third run", ms(a, b, c), ms(a, c)),
        ("a third run, identical to the second", ms(a, b, twin), ms(a, twin)),
        ("--truth", ms(a, b, "--truth", truth), ms(b, truth)),
    ]:
        print(f"| {name} | {what} | {first:.0f} | {more - first:.0f} | {second:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repdiff")
    parser.add_argument("--runs", type=int, default=5, help="the best of this many counts")
    options = parser.parse_args()
    print("| files | added | A and B, ms | adds ms | a second comparison, ms |")
    print("| --- | --- | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as scratch:
        for name, write in {
            "raw f32, 256 MiB; f64 truth": write_raw,
            "NetCDF-4 deflated, 25 M values": write_deflated,
        }.items():
            rows(options.repdiff, name, write(Path(scratch)), options.runs)


if __name__ == "__main__":
    main()
