"""Builds and runs the model in examples/flow, as it is or with a planted bug. All is cached."""

import hashlib
import os
import platform
import shlex
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "examples" / "flow"
FMA = ("-mavx2 -mfma -mf16c " if platform.machine() == "x86_64" else "") + "-ffp-contract=fast"
NO_FMA = "-ffp-contract=off"

COPY = "for (int k = 0; k < kLevels; ++k) state[k] = first[k];"
EACH_ROW = "for (int k = 0; k < kLevels; ++k) for (int j = 1; j <= kSize; ++j) "
# Each replaces the first text with the second in dynamics.cpp. Lower is the next narrower type.
BUGS = {
    "2 pi mistyped in its 6th digit": ("6.283185307", "6.283175307"),
    "saturation 0.0105 typed as 0.01051": ("kSaturation = 0.0105", "kSaturation = 0.01051"),
    "1/3 written as 0.3333": ("kTimeStep / 3", "kTimeStep * Real(0.3333)"),
    "friction in lower precision": (
        "m.viscosity * laplacian(u, j, i)",
        "m.viscosity * Real(Lower(laplacian(u, j, i)))",
    ),
    "kinetic energy in lower precision": ("squares / 4", "Real(Lower(squares)) / 4"),
    "halo off by one": (
        "laplacian(q, j, i));\n  });",
        "laplacian(q, j, i)); }); for (auto& row : next.q) row[0] = row[kSize - 1];",
    ),
    "one step too few": ("step = 0; step <", "step = 1; step <"),
    "halo off by one in one stage": (
        COPY,
        EACH_ROW + "first[k].q[j][0] = first[k].q[j][kSize - 1];" + COPY,
    ),
    "halo exchanged a stage late": (
        COPY,
        EACH_ROW + "first[k].q[j][0] = second[k].q[j][0];" + COPY,
    ),
    "drag dropped in one cell": ("m.drag * u[j][i]", "(j == 7 && i == 5 ? 0 : m.drag) * u[j][i]"),
    "rain dropped in one cell": ("- rain(q[j][i])", "- (j == 14 && i == 5 ? 0 : rain(q[j][i]))"),
    "sign of the Coriolis term": ("kCoriolis + vorticity", "vorticity - kCoriolis"),
    "stale layer in one stage": ("second[k], second[1 - k]", "second[k], first[1 - k]"),
    "indices swapped in the evaporation": ("m.hills[j][i] / 10", "m.hills[i][j] / 10"),
    "last column left out of the energy": ("++i)\n        sum +=", "++i)\n if (i < kSize) sum +="),
}


@dataclass(frozen=True)
class Build:
    compiler: str = "g++"
    flags: str = f"-O3 {FMA}"
    bug: str = ""


@cache
def library_flags() -> list[str]:
    found = subprocess.check_output(["pkg-config", "--cflags", "--libs", "netcdf"], text=True)
    return [*shlex.split(found), "-leccodes"]


class Flow:
    """The model in one precision, "float" or "double", with its files under `folder`."""

    def __init__(self, folder: Path, real: str, reference: Build, suffixes: list[str]) -> None:
        self.real = real
        self.reference = reference
        self.suffixes = suffixes
        sources = b"".join(path.read_bytes() for path in sorted(SOURCE.glob("*.[ch]*")))
        self.folder = folder / f"{real}-{hashlib.sha256(sources).hexdigest()[:8]}"
        self.folder.mkdir(parents=True, exist_ok=True)

    def path_for(self, *key: object) -> Path:
        return self.folder / hashlib.sha256(repr(key).encode()).hexdigest()[:16]

    def compile(self, compiler: str, output: Path, *arguments: str | Path) -> Path:
        if not output.exists():
            lower = "float" if self.real == "double" else "_Float16"
            common = ["-std=c++20", f"-DREAL={self.real}", f"-DLower={lower}", "-I", SOURCE]
            command = [compiler, *map(str, [*common, *arguments]), *library_flags(), "-w"]
            subprocess.run([*command, "-o", output], check=True)
        return output

    def program(self, build: Build) -> Path:
        path = self.path_for(build, BUGS.get(build.bug))
        if path.exists():
            return path
        text = (SOURCE / "dynamics.cpp").read_text()
        if build.bug:
            right, wrong = BUGS[build.bug]
            assert text.count(right) == 1, f"{build.bug}: the line has changed"
            text = text.replace(right, wrong)
        path.with_suffix(".cpp").write_text(text)
        # It does none of the model's arithmetic, so one build serves all.
        main = self.compile(
            self.reference.compiler, self.folder / "main.o", "-c", SOURCE / "main.cpp"
        )
        return self.compile(
            build.compiler, path, *build.flags.split(), path.with_suffix(".cpp"), main
        )

    def run(self, build: Build | None = None, **options: float) -> Path:
        """The stem of the files that the run wrote."""
        program = self.program(build or self.reference)
        stem = self.path_for(program.name, sorted(options.items()))
        if not all(stem.with_suffix(suffix).exists() for suffix in self.suffixes):
            drafts = [stem.with_suffix(".draft" + suffix) for suffix in self.suffixes]
            words = [f"{name}={value}" for name, value in options.items()]
            subprocess.run([program, *drafts, *words], check=True)
            for draft, suffix in zip(drafts, self.suffixes, strict=True):
                os.replace(draft, stem.with_suffix(suffix))
        return stem
