"""Times repdiff.assert_close beside torch.testing.assert_close. Needs PyTorch and the wheel."""

import argparse
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import torch

import repdiff

CONTENDERS: dict[str, Callable[[object, object], None]] = {
    "repdiff": repdiff.assert_close,
    "torch": torch.testing.assert_close,
}
# The number of tensors on each side, their length, and their type.
WORKLOADS = {
    "1 GiB in 2 f32 tensors": (2, 1 << 27, torch.float32),
    "1 GiB in 64 f32 tensors": (64, 1 << 22, torch.float32),
    "1 GiB in 64 bf16 tensors": (64, 1 << 23, torch.bfloat16),
    "1 GiB in 1,024 f32 tensors": (1024, 1 << 18, torch.float32),
    "10 f32 values": (1, 10, torch.float32),
}


def own_mib(field: str) -> float:
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(field)) / 1024


def measure(contender: str, workload: str) -> tuple[list[float], float]:
    """The milliseconds of three calls, and the most that this process grew beyond its inputs."""
    count, length, dtype = WORKLOADS[workload]
    torch.manual_seed(0)
    a = {f"layer.{i}": torch.randn(length, dtype=dtype) for i in range(count)}
    b = {name: tensor.clone() for name, tensor in a.items()}
    for tensor in b.values():
        # Half of the values move by one ULP.
        tensor.view(torch.int32 if dtype == torch.float32 else torch.int16).bitwise_or_(1)
    before = own_mib("VmRSS")
    times = []
    for _ in range(3):
        start = time.perf_counter()
        CONTENDERS[contender](a, b)
        times.append(1000 * (time.perf_counter() - start))
    return times, own_mib("VmHWM") - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    print("| each side | repdiff ms | torch ms | ratio | repdiff MiB | torch MiB |")
    print("| --- | --: | --: | --: | --: | --: |")
    for workload in WORKLOADS:
        times: dict[str, list[float]] = {name: [] for name in CONTENDERS}
        growth: dict[str, list[float]] = {name: [] for name in CONTENDERS}
        for contender in [*CONTENDERS] * rounds:
            # A fresh process has a peak of its own.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                calls, mib = pool.submit(measure, contender, workload).result()
            times[contender] += calls
            growth[contender].append(mib)
        cells = [f"{min(ms):.4g} ({max(ms):.4g})" for ms in times.values()]
        cells.append(f"{min(times['torch']) / min(times['repdiff']):.2g}×")
        cells += [f"{min(found):.0f}" for found in growth.values()]
        print(f"| {workload} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
