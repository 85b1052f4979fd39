"""Made-up runs whose differences grow in known ways."""

import netCDF4
import numpy as np

STEPS = 16
BASE = np.random.default_rng(0).normal(size=(STEPS, 100))
TIMES = np.arange(STEPS)[:, None]


def noise(seed, size=1e-12, growth=3.0):
    """Seed 0 is the reference, and has none."""
    random = np.random.default_rng(seed)
    own_rate = np.exp(np.cumsum(random.normal(size=(STEPS, 1)) / 5, axis=0))
    return (seed > 0) * size * growth**TIMES * own_rate * random.normal(size=BASE.shape)


def chaotic(seed):
    """A field with a large mean, whose noise reaches the size of its variations at step 9."""
    angle = np.minimum(noise(seed, growth=20.0).std(axis=1, keepdims=True), np.pi / 2)
    other = np.random.default_rng(seed).normal(size=BASE.shape)
    return 280 + BASE * np.cos(angle) + other * np.sin(angle)


def plain(seed):
    return {"t": chaotic(seed), "q": 1e-6 * (BASE + noise(seed)), "hills": BASE[0]}


def write(path, variables):
    path.parent.mkdir(exist_ok=True)
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as file:
        for name, values in variables.items():
            axes = ["time" if n == STEPS else f"n{n}" for n in values.shape]
            for axis, length in zip(axes, values.shape, strict=True):
                if axis not in file.dimensions:
                    file.createDimension(axis, length)
            file.createVariable(name, values.dtype, axes)[:] = values
    return path


class Ensemble:
    """`model(seed)` gives the variables that `save(path, variables)` writes."""

    def __init__(self, repdiff, folder, model=plain, save=write, suffix=".nc"):
        self.repdiff, self.folder, self.model = repdiff, folder, model
        self.save = lambda name, variables: save(folder / f"{name}{suffix}", variables)
        self.reference = self.run(0)
        self.members = [self.run(seed) for seed in range(1, 21)]
        self.policy = folder / "policy.toml"

    def run(self, seed):
        return self.save(f"run{seed}", self.model(seed))

    def changed(self, name, where, by, seed=99):
        variables = {key: values.copy() for key, values in self.model(seed).items()}
        variables[name][where] += by
        return self.save(f"changed{seed}", variables)

    def try_to_calibrate(self, *options, members=None):
        runs = [self.reference, *(members or self.members)]
        return self.repdiff("calibrate", *runs, "-o", self.policy, *options)

    def calibrate(self, *options):
        done = self.try_to_calibrate(*options)
        assert done.returncode == 0, done.stderr
        self.summary = done.stdout
        return self

    def check(self, *arguments):
        return self.repdiff("--policy", self.policy, self.reference, *arguments)

    def variables(self, run, *options):
        return self.repdiff.variables("--policy", self.policy, self.reference, run, *options)

    def false_alarms(self, count):
        rows = self.check("--format=csv", *map(self.run, range(100, 100 + count))).stdout
        runs = [row.split(",")[1:4:2] for row in rows.splitlines()[1:]]
        assert len({run for run, _ in runs}) >= count
        return len({run for run, verdict in runs if verdict not in ("identical", "close")})
